"""From a page to an article, with no I/O.

A page flows one way. `by_network` (or a site's template) makes a `selection.Selection`, which says which nodes are
the headline, the time, the body and so on. `assemble` reads those nodes into an article, and `classify` says whether
it is news. `body/` and `fields/` each have a part that selects and a part that reads, and neither imports the other.
"""
