"""Renews the parts of the manual that are made from the code. Run it as `python docs/generate.py`.

Such a part stands between `<!-- generated: NAME -->` and `<!-- end -->`, and `PARTS` names the function that writes it.
"""

import ast
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from typer.main import get_command

import newsloom
from newsloom import aio
from newsloom.api.stored import OpenStore
from newsloom.cli.application import app
from newsloom.cli.settings import SETTINGS

DOCS = Path(__file__).parent
_GENERATED_PART = re.compile(r"(<!-- generated: ([a-z ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_LINE_WIDTH = 120
# An option that this many commands have with the same meaning is explained once.
_MIN_COMMANDS_TO_SHARE = 3
_FUNCTIONS = (
    *("extract", "find_links", "classify", "learn_template", "fetch_article", "fetch_articles", "collect"),
    *("search", "count", "open_store", "add_alert", "list_alerts", "remove_alert", "send_test_alert", "deliver_alerts"),
)


class Row(NamedTuple):
    name: str
    meaning: str


def renewed(page: Path) -> str:
    """The page's text, with each generated part as the code now gives it."""
    return _GENERATED_PART.sub(lambda part: f"{part[1]}\n{PARTS[part[2]]()}\n\n{part[3]}", page.read_text("utf-8"))


def common_options() -> str:
    return _table(["option", "meaning"], _common_rows())


def commands() -> str:
    common_rows = _common_rows()
    paragraphs = []
    for name, command in _commands():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        heading = "##" if len(name.split()) <= 2 else "###"
        paragraphs += [f"{heading} {name}", _prose(command.help)]
        if arguments:
            paragraphs.append(f"    {name} {' '.join(map(_usage, arguments))}")
        rows = list(map(_row, command.params))
        if own_rows := [row for row in rows if row not in common_rows]:
            paragraphs.append(_table(["argument or option", "meaning"], own_rows))
        if common_flags := [f"`{row.name.strip('`').split()[0]}`" for row in rows if row in common_rows]:
            paragraphs.append(_wrapped(f"[Common options](#common-options): {', '.join(common_flags)}."))
    return "\n\n".join(paragraphs)


def settings() -> str:
    options = {}
    for _, command in _commands():
        for option in command.params:
            if option.name in SETTINGS and option.envvar:
                options.setdefault(option.name, option)
    rows = [(f"`{name}`", f"`{options[name].envvar}`", _row(options[name]).meaning) for name in sorted(SETTINGS)]
    return _table(["in the file", "variable", "meaning"], rows)


def functions() -> str:
    return "\n\n".join(_function(name, getattr(newsloom, name)) for name in _FUNCTIONS)


def store_methods() -> str:
    names = ("articles", "changes", "reprints")
    return "\n\n".join(_function(f"store.{name}", getattr(OpenStore, name)) for name in names)


def article_fields() -> str:
    # Python does not keep the docstrings of fields, so they are read from the source.
    [definition] = ast.parse(inspect.getsource(newsloom.Article)).body
    meanings = {name: each.__doc__ for name, each in vars(newsloom.Article).items() if isinstance(each, property)}
    for field, following in pairwise(definition.body):
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr):
            meanings[field.target.id] = following.value.value
    return _table(["key", "value"], [(f"`{key}`", meanings[key]) for key in newsloom.Article().to_dict()])


def _commands(name: str = "newsloom", command: Any = None) -> Iterator[tuple[str, Any]]:
    command = command or get_command(app)
    yield name, command
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {inner_name}", inner)


def _common_rows() -> list[Row]:
    """Where a flag has several meanings, only the most frequent is common."""
    counts = Counter(_row(parameter) for _, command in _commands() for parameter in command.params)
    rows: dict[str, Row] = {}
    for row, count in counts.most_common():
        if row.name.startswith("`--") and count >= _MIN_COMMANDS_TO_SHARE:
            rows.setdefault(row.name, row)
    return sorted(rows.values())


def _usage(argument: Any) -> str:
    usage = argument.metavar if argument.nargs == 1 else f"{argument.metavar}..."
    return usage if argument.required else f"[{usage}]"


def _row(parameter: Any) -> Row:
    meaning, _, described_default = parameter.help.partition("  [default: ")
    sentences = [_markdown(meaning)]
    if parameter.param_type_name == "argument":
        name = parameter.metavar
    elif parameter.is_flag:
        return Row(f"`{parameter.opts[0]}`", sentences[0])
    else:
        name = f"{parameter.opts[0]} {parameter.metavar or '|'.join(parameter.type_descriptor.choices)}"
    if described_default:
        sentences.append(f"Default: {_markdown(described_default.removesuffix(']'))}.")
    elif parameter.default:
        sentences.append(f"Default: `{parameter.default}`.")
    return Row(f"`{name}`", " ".join(sentences))


def _function(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    parameters = []
    for parameter in signature.parameters.values():
        default = parameter.default.value if isinstance(parameter.default, Enum) else parameter.default
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    result = signature.return_annotation
    if name in aio.__all__:  # the plain function has the annotations of the one that it wraps
        result = re.sub(r"AsyncGenerator\[(\w+), None]", r"Generator[\1]", result)
    call = f"{name}{inspect.Signature(parameters)} -> {result}"
    shown = textwrap.fill(call, _LINE_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return f"### {name}\n\n{shown}\n\n{_prose(function.__doc__)}"


def _prose(docstring: str) -> str:
    """A summary line and the paragraph after it are joined."""
    paragraphs = inspect.cleandoc(docstring).replace("\n\n", " ", 1).split("\n\n")
    return "\n\n".join(_wrapped(_markdown(paragraph)) for paragraph in paragraphs)


def _markdown(text: str) -> str:
    """Marks the flags, the quoted commands and the pages of the manual that a help text names."""
    text = " ".join(text.split())
    text = re.sub(r"(?<![\w`-])(--[a-z-]+)", r"`\1`", text)
    text = re.sub(r"'(newsloom [a-z -]+)'", r"`\1`", text)
    text = re.sub(r"docs/([\w-]+\.md)", lambda page: f"[{_title_of(DOCS / page[1])}]({page[1]})", text)
    return text.replace("*", r"\*")


def _title_of(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)


def _table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    for row in rows:
        cells = [" ".join(cell.split()).replace("|", r"\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


PARTS = {
    "common options": common_options,
    "commands": commands,
    "settings": settings,
    "functions": functions,
    "store methods": store_methods,
    "article fields": article_fields,
}

if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(renewed(page), "utf-8", newline="\n")
