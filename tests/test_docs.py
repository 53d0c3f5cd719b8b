import inspect
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
from newsroom import story, story_page, whole_site
from typer.main import get_command

import newsloom
from newsloom.cli.application import app

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, proxy, capsys):
    proxy.pages, _ = whole_site()
    Path("page.html").write_text(story_page(story(0)), "utf-8")
    Path("stories").mkdir()
    for number in range(20):
        Path("stories", f"{number}.html").write_text(story_page(story(number)), "utf-8")
    for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(example, {"__name__": "__main__"})

    assert story(0).title in capsys.readouterr().out


def commands_in(page):
    lines = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)).replace("\\\n", " ")
    return [
        shlex.split(line, comments=True)
        for line in re.findall(r"(?:^|&& |\) )newsloom (.*?)(?: [>|]+ [^'\n]*)?$", lines, re.M)
    ]


def test_the_tasks_run(proxy, command, monkeypatch):
    proxy.pages, stories = whole_site()
    monkeypatch.setenv("NEWSLOOM_DELAY", "0")
    done = [command(*arguments) for arguments in commands_in(ROOT / "docs" / "tasks.md")]

    assert [each.returncode for each in done] == [0] * 6
    assert stories[0].title in Path("corpus.csv").read_text("utf-8")
    assert json.loads(done[-1].stdout)["stories"] == len(stories)


@pytest.mark.parametrize("arguments", [each for page in PAGES for each in commands_in(page)], ids=" ".join)
def test_every_command_shown_is_understood(arguments):
    found = get_command(app)
    while hasattr(found, "commands"):
        found, arguments = found.commands[arguments[0]], arguments[1:]

    assert found.make_context("newsloom", arguments).params


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]

    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_generated_reference_is_up_to_date():
    renewed = runpy.run_path(str(ROOT / "docs" / "generate.py"))["renewed"]
    outdated = [page.name for page in (ROOT / "docs").glob("*.md") if renewed(page) != page.read_text("utf-8")]

    assert outdated == [], "run: python docs/generate.py"


def test_every_variable_and_function_is_in_the_reference():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    variables = set(re.findall(r"NEWSLOOM_[A-Z_]+", source))
    functions = {name for name in newsloom.__all__ if inspect.isfunction(getattr(newsloom, name))}

    assert variables == set(re.findall(r"NEWSLOOM_[A-Z_]+", (ROOT / "docs" / "commands.md").read_text("utf-8")))
    assert functions <= set(re.findall(r"^### (\w+)$", (ROOT / "docs" / "library.md").read_text("utf-8"), re.M))
