import inspect
import json
import re
import runpy
import shlex
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from newsroom import story, story_page, whole_site
from typer.main import get_command

import newsloom
from newsloom.cli.application import app
from newsloom.demo.server import DemoServer

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
TASKS = ROOT / "docs" / "tasks.md"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != TASKS and "```python" in page.read_text("utf-8")],
    ids=lambda page: page.name,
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


@contextmanager
def paper(port, **options):
    with DemoServer(port, **options) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


def do_tasks_of(reader):
    """Runs one part of tasks.md as its reader would. Gives what each example wrote, and the alerts that arrived."""
    part = TASKS.read_text("utf-8").split(f"\n## For {reader}\n")[1].split("\n## ")[0]
    newsloom_function = f'newsloom() {{ {shlex.quote(sys.executable)} -m newsloom "$@"; }}\n'
    outputs = []
    alerts = []
    with ExitStack() as running:
        port = running.enter_context(paper(0, is_later=False, on_alert=alerts.append))
        for language, example in re.findall(r"```(sh|python)\n(.*?)```", part, re.DOTALL):
            if example == "newsloom demo --later\n":
                running.close()
                running.enter_context(paper(port, is_later=True, on_alert=alerts.append))
            elif "import scrapy" not in example:  # it is no dependency of the tests
                code = example.replace(":8100", f":{port}")
                program = ["sh", "-ec", newsloom_function + code] if language == "sh" else [sys.executable, "-c", code]
                done = subprocess.run(program, capture_output=True, encoding="utf-8")
                assert done.returncode == 0, done.stderr
                outputs.append(done.stdout)
    return outputs, alerts


def records(text):
    return list(map(json.loads, text.splitlines()))


def test_the_researchers_tasks_give_what_they_say():
    (coverage, count, counts_by_day, _), _ = do_tasks_of("a researcher")

    assert sum(day["stored"] for day in records(coverage)) == 60
    assert [day["gaps"] for day in records(coverage) if day["gaps"]] == [{"dropped: a job advert": 1}]
    assert int(count) == sum(int(line.split()[1]) for line in counts_by_day.splitlines()) > 0
    assert "图书馆" in Path("corpus.csv").read_text("utf-8")
    assert len(records(Path("listed.jsonl").read_text("utf-8"))) == 1
    assert sorted(line["status"] for line in records(Path("report.jsonl").read_text("utf-8"))) == ["gone", "new"]


def test_the_monitors_tasks_give_what_they_say():
    (sites, _, _), alerts = do_tasks_of("a monitor")

    assert [site["stories"] for site in records(sites)] == [60]
    assert ["footbridge" in title for title in alerts] == [False, True, True]


def test_the_data_engineers_tasks_give_what_they_say():
    (_, copied, _, extracted), _ = do_tasks_of("a data engineer")

    assert copied == "60 stories\n"
    assert len(records(Path("stories.jsonl").read_text("utf-8"))) == 60
    assert sorted(line.split()[0] for line in extracted.splitlines()) == ["news"] * 10 + ["recruitment"]


@pytest.mark.parametrize("arguments", [each for page in PAGES for each in commands_in(page)], ids=" ".join)
def test_every_command_shown_is_understood(arguments):
    found = get_command(app)
    while hasattr(found, "commands"):
        found, arguments = found.commands[arguments[0]], arguments[1:]

    assert found.make_context("newsloom", arguments).params


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8"))]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(f"{page.name}: {link}")

    assert links
    assert broken == []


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
