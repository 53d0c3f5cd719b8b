import json
from pathlib import Path

import numpy as np
import pytest
from newsroom import JOB, story, story_page, text_page
from trials import publish

import newsloom
from newsloom.models import SHIPPED
from newsloom.store import Store

HOME, SITE = "http://courier.example", "courier.example"


def rows():
    return [json.loads(line) for line in Path("labels/index.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def collected(proxy, db):
    publish(proxy, SITE, range(8))
    proxy.pages[HOME + story(7).path] = text_page("Sales manager", JOB)
    list(newsloom.collect(HOME, db, delay=0))
    return db


def test_selectors_on_a_folder_show_what_they_match_and_miss(command):
    Path("saved").mkdir()
    for number in range(3):
        html = story_page(story(number))
        Path(f"saved/{number}.html").write_text(html.replace('"author"', '"x"') if number == 2 else html, "utf-16")
    done = command("label", "saved", "--authors", ".author", "--body", ".story-body", "--leave-out", "p:first-child")
    command("label", "saved", "--published", "time")

    assert f"authors: nothing on 1 pages: {Path('saved/2.html')}" in done.stderr
    assert story(0).author in done.stderr
    body, published = "\n\n".join(story(0).paragraphs[1:]), "2024-06-30T09:30:00+01:00"
    assert rows()[0]["labels"] == {"body": body, "authors": [story(0).author], "published": published}
    assert [("authors" in row["labels"]) for row in rows()] == [True, True, False]
    [worst] = map(json.loads, command("evaluate", "labels", "--worst", 1).stdout.splitlines())
    assert list(worst["f1"]) == ["body"]


def test_pinned_selectors_change_stored_stories_and_supply_labels(command, collected):
    selectors = ("--title", "h1", "--body", ".story-body p:first-child")
    assert (
        "template 1 corrected"
        in command("label", SITE, *selectors, "--pin", "--out", "first", "--db", collected).stderr
    )
    assert "7 of 7 stories would change, body 7" in command("reread", "--dry-run", "--db", collected).stderr
    change = json.loads(command("reread", "--db", collected).stdout.splitlines()[0])["changes"]["body"]

    assert change["old"].startswith(change["new"] + "\n\n")
    assert "0 of 7 stories changed" in command("reread", "--db", collected).stderr
    with Store(collected) as store:
        assert {article.evidence["body"].supplier for article in store.articles()} == {"template"}
        assert store.templates.live(SITE).pinned
    command("label", SITE, "--db", collected)
    assert {(row["labelled_by"], *sorted(row["labels"])) for row in rows()} == {("template", "body", "title")}


def test_links_of_a_sites_lists(command, collected):
    command("label", SITE, "--stories", ".teaser", "--sections", ".menu a", "--db", collected, "--delay", 0)
    [row] = rows()

    assert row["labels"]["article_links"] == [HOME + story(number).path for number in range(8)]
    assert row["labels"]["section_links"] == [f"{HOME}/local/", f"{HOME}/business/"]


def test_news_and_noise_by_review_and_by_pattern(command, collected):
    def classes():
        return {row["url"]: row["labels"]["class"] for row in rows()}

    command("export", "--cursor", "last.json", "--db", collected)
    with Store(collected) as store:
        last = [*store.articles()][-1].url
    command("drop", last, "--db", collected)
    assert list(newsloom.collect(HOME, collected, delay=0)) == []
    command("restore", job := HOME + story(7).path, "--db", collected)
    command("label", "--reviewed", "--db", collected)

    assert classes() == {last: "other_noise", job: "news"}
    assert json.loads(command("export", "--cursor", "last.json", "--db", collected).stdout)["url"] == job
    assert len(newsloom.search("", collected)) == 7
    command("label", SITE, "--noise", "harwick-*.html", "--news", "/local/", "--db", collected)
    assert [url for url, kind in classes().items() if kind != "news"] == [HOME + story(0).path]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--body", "div["], "invalid CSS selector"),
        (["--body", ".absent"], "nothing matched"),
        (["--title", "h1", "--noise", "x"], "one thing at a time"),
        (["--noise", "x", "--pin"], "needs a selector"),
    ],
)
def test_bad_selectors_write_nothing(command, arguments, cause):
    Path("a.html").write_text(story_page(story(0)), "utf-8")
    done = command("label", "a.html", *arguments)
    assert (done.returncode, cause in done.stderr, Path("labels").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "holds no"),
        (lambda path: path.write_text("not a model"), "damaged"),
        (lambda path: np.savez(path, feature_version=0), "run 'newsloom rebuild"),
        (lambda path: path.write_bytes((SHIPPED / "links.npz").read_bytes()), "not a content model"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_with_the_remedy(command, monkeypatch, proxy, write, cause):
    write(Path("content.npz"))
    monkeypatch.setenv("NEWSLOOM_MODELS", ".")
    with pytest.raises(newsloom.InputError, match=cause):
        newsloom.extract("<p>x", models=".")
    for arguments in (["extract", "-"], ["collect", HOME], ["worker", "--once"]):
        assert cause in command(*arguments).stderr
