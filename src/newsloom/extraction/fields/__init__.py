"""An article's headline, times, byline, source and language.

`select` chooses a node for each field by the network's output. `read` gives the fields their values, whoever chose
the nodes. Both call the file that is named for the field. `times` and `bylines` parse text, and know no page.
"""
