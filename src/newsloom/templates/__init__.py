"""Method 3: a site's template, how it is learned, applied to a page, and verified."""
