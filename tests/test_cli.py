import json
import subprocess
import sys
from pathlib import Path

import pytest
from newsroom import JOB, story, story_page, text_page, whole_site

import newsloom


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_collect_export_and_review(server, command):
    server.pages, stories = whole_site()
    server.pages |= {stories[0].path: text_page("Sales manager", JOB), stories[1].path: None}

    first = command("collect", server.url, "--delay", 0)
    assert (first.returncode, first.stdout) == (0, "")
    assert "18 new, 0 known, 1 dropped, 1 failed" in first.stderr
    assert records(command("collect", server.url, "--delay", 0, "--json"))[0]["new"] == 0
    assert {record["title"] for record in records(command("export", "--format", "jsonl"))} == {
        s.title for s in stories[2:]
    }

    [dropped] = records(command("dropped"))
    assert records(command("export", "--dropped"))[0]["kind"] == "recruitment"
    assert command("restore", dropped["url"]).returncode == 0
    days = records(command("coverage", server.url))
    assert (sum(day["named"] for day in days), sum(day["stored"] for day in days)) == (20, 19)


def test_one_dead_site_does_not_stop_the_others(proxy, command):
    proxy.pages, _ = whole_site()
    proxy.pages["http://gone.example/"] = (410, {}, "")
    done = command("collect", "http://gone.example", "http://courier.example", "--delay", 0, "--limit", 2)

    assert done.returncode == 1
    assert "gone.example answered 410" in done.stderr
    assert "2 new" in done.stderr


@pytest.mark.parametrize("html", [story_page(story(0)), "", "http://courier.example/a"], ids=["page", "empty", "list"])
def test_one_file_gives_the_same_with_an_option_as_without(command, html):
    Path("page.html").write_text(html, "utf-8")
    plain, with_option = command("extract", "page.html"), command("extract", "page.html", "--jobs", 1)

    assert plain.stdout or plain.stderr
    assert (plain.returncode, plain.stdout, plain.stderr) == (
        with_option.returncode,
        with_option.stdout,
        with_option.stderr,
    )


def test_extract_reads_addresses_files_folders_and_standard_input(server, command):
    server.pages = {"/a": story_page(story(0))}
    Path("saved/deep").mkdir(parents=True)
    Path("saved/deep/one.HTML").write_text(story_page(story(1)), "utf-8")
    Path("saved/empty.html").touch()
    Path("two.html").write_text(story_page(story(2)), "utf-16")
    done = command("extract", f"{server.url}/a", "saved", "two.html", "-", stdin=story_page(story(3)).encode())

    assert [record["title"] for record in records(done)] == [story(number).title for number in range(4)]
    assert "empty.html: the page is empty" in done.stderr


@pytest.mark.parametrize(("format", "opening"), [("markdown", "# "), ("text", ""), ("html", "<article>\n<h1>")])
def test_extract_formats(command, format, opening):
    done = command("extract", "-", "--format", format, stdin=story_page(story(0)).encode())
    assert done.stdout.startswith(opening + story(0).title)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["extract", "missing.html"], "No such file"),
        (["extract", "paper.pdf"], "PDF"),
        (["export"], "no database"),
        (["export", "--db", "paper.pdf"], "not an SQLite database"),
        (["collect", "two words"], "not a web address"),
        (["collect", "courier.example", "--since", "03/04/2024"], "year first"),
        (["collect", "courier.example", "--delay", "-1"], "delay"),
        (["collect", "courier.example", "--db", "no/such/folder.db"], "cannot be opened"),
        (["evaluate", "paper.pdf"], "line 1"),
        (["--settings", "paper.pdf", "export"], "not valid TOML"),
    ],
)
def test_bad_input_gets_one_line(proxy, command, arguments, cause):
    Path("paper.pdf").write_bytes(b"%PDF-1.4 " + b"\xe2\xe3 obj " * 40)
    done = command(*arguments)

    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert cause in line


def test_flags_outweigh_variables_and_those_the_file(command, monkeypatch):
    Path("newsloom.toml").write_text('db = "file.db"\r\n', "utf-8-sig")
    assert "file.db" in command("export").stderr
    monkeypatch.setenv("NEWSLOOM_DB", "variable.db")
    assert "variable.db" in command("export").stderr
    assert "flag.db" in command("export", "--db", "flag.db").stderr


@pytest.mark.parametrize("path", [r"D:\news.db", r"C:\Users\desk\news.db"])
def test_a_windows_path_in_double_quotes_is_explained(command, path):
    Path("newsloom.toml").write_text(f'db = "{path}"')

    assert "backslashes in single quotes" in command("export").stderr


@pytest.mark.parametrize("labels", [{"published": "14/05/2024"}, {"authors": "Nell Ashcombe"}, {"title": 7}])
def test_a_label_in_the_wrong_form_is_named(command, labels):
    Path("index.jsonl").write_text(json.dumps({"id": "a", "labels": labels}))

    assert f"line 1: {next(iter(labels))!r} must be" in command("evaluate", "index.jsonl").stderr


def test_evaluate_scores_against_the_labels(command):
    Path("a.html").write_text(story_page(story(0)), "utf-8")
    labels = {"title": story(0).title, "authors": [story(0).author, "Toby Marchand"]}
    Path("index.jsonl").write_text(json.dumps({"id": "a", "labels": labels}))
    [scores] = records(command("evaluate", "index.jsonl", "--json"))

    assert scores["title"]["f1"] == 1
    assert (scores["authors"]["precision"], scores["authors"]["recall"]) == (1, 0.5)


def test_the_version_says_when_the_loops_are_not_compiled(monkeypatch):
    monkeypatch.setenv("NEWSLOOM_UNCOMPILED", "1")

    shown = subprocess.check_output([sys.executable, "-m", "newsloom", "--version"], text=True)

    assert shown == f"newsloom {newsloom.__version__} (uncompiled)\n"
