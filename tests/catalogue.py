"""Finds every sentence that needs a translation. Run it to list those that the Chinese catalogue lacks."""

import ast
import re
from pathlib import Path

from babel.messages.pofile import read_po

import newsloom
from newsloom.messages import CATALOGUES
from newsloom.reasons import Reason

PACKAGE = Path(newsloom.__file__).parent
LABEL = re.compile(r"""\b_\((["'])(.+?)\1[,)]""")
OUR_ERRORS = {name for name in dir(newsloom.errors) if name.endswith("Error")} | {"UnreachableError"}


def first_arguments():
    """Of each call that makes a message, with its place."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            name = getattr(getattr(node, "func", None), "id", None)
            if name in {"Message", "translate", "label", *OUR_ERRORS} and node.args:
                yield f"{path.relative_to(PACKAGE)}:{node.lineno}", node.args[0]


def sentences():
    found = {reason.value for reason in Reason}
    found |= {node.value for _, node in first_arguments() if isinstance(node, ast.Constant)}
    for path in PACKAGE.rglob("*.html"):
        found |= {text for _, text in LABEL.findall(path.read_text("utf-8"))}
    return found


def translations():
    with (CATALOGUES / "zh.po").open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id}


if __name__ == "__main__":
    print(*sorted(sentences() - translations().keys()), sep="\n")
