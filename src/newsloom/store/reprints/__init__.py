"""Groups the copies of an article. `matching` tells a copy, `originals` the original, and `groups` stores both."""
