"""Method 3: a site's template.

`schema` is its format, and `learn/` makes one from a site's articles. `apply` makes a selection with it, which the
assembler reads like the network's. `verify` checks the result, and turns to the network where it does not hold.
"""
