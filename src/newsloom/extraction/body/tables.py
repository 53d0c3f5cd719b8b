"""Tells a table of data from a table that lays a page out."""

from turbohtml import Element

# A longer cell holds paragraphs, and so does one that has most of its table's text.
_MAX_CELL_CHARS = 600
_MAX_CELL_SHARE = 0.6


def holds_data(table: Element) -> bool:
    """Whether the table is a grid of short cells."""
    if table.find(["table", "pre", "h1"]) is not None:
        return False
    cell_chars = [len(cell.text.strip()) for cell in table.iter_elements(("td", "th"))]
    rows = len(table.find_all("tr"))
    is_grid = rows > 1 and len(cell_chars) > rows
    return is_grid and max(cell_chars) < min(_MAX_CELL_CHARS, _MAX_CELL_SHARE * sum(cell_chars))
