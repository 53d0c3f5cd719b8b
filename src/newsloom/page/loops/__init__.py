"""The loops that build the page graph and its features. Cython compiles every module here when the package is built.

They are ordinary Python and also run uncompiled, which sets a few habits:

- A loop reads and writes a NumPy array through its memory view, `array.data`, in a variable annotated with a view
  type. Cython cannot import a type from a `.py` file, so each module declares the view types that it uses.
- Cython infers the types of local numbers. Parameters and the constants used in loops are declared.
- A hash is masked to its width, so that Python's unbounded integers give what C's do.
- Arithmetic on whole tables is left to NumPy, which is fast either way.
"""

from pathlib import Path

from newsloom.page.compiled import search_path

__path__ = search_path(Path(__file__).parent)
