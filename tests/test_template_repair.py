import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from newsroom import list_page, redesigned_page, story, story_page, text_page

from newsloom import clock, open_store
from newsloom.api.collection import collect_sites
from newsloom.api.template_checks import check_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.store import Store

HOME, SITE = "http://courier.example/", "courier.example"
ARTICLES = [story(number) for number in range(55)]


def publish(proxy, stories, page=story_page):
    proxy.pages |= {each.path: page(each) for each in stories} | {"/": list_page("Latest news", stories)}


def collect(db):
    summary = CrawlSummary(HOME)
    collect_sites([summary], db, CrawlOptions(0))
    return [(event.change, event.version) for event in summary.events]


def stored(db):
    with Store(db) as store:
        return list(store.articles())


@pytest.fixture
def learned(proxy, db):
    publish(proxy, ARTICLES)
    assert collect(db) == [("learned", 1)]
    return db


def test_fifty_stories_teach_a_template_and_none_is_reported_as_corrected(proxy, db):
    publish(proxy, ARTICLES[:49])
    assert collect(db) == []
    publish(proxy, ARTICLES)

    assert collect(db) == [("learned", 1)]
    assert any(article.read_by == "template 1" for article in stored(db))
    with open_store(db) as store:
        assert [(change.cause, change.article) for change in store.changes()] == [
            ("collected", article) for article in stored(db)
        ]
    assert {article.body for article in stored(db)} == {"\n\n".join(each.paragraphs) for each in ARTICLES}


@pytest.mark.parametrize("moved", [False, True], ids=["new stories", "the same stories at new addresses"])
def test_a_run_of_misfits_teaches_a_new_template_across_runs(proxy, learned, moved):
    later = [story(number + 60 * (not moved), "news") for number in range(50)]
    publish(proxy, later[:30], redesigned_page)
    assert collect(learned) == []
    publish(proxy, later, redesigned_page)

    assert collect(learned) == [("learned", 2)]
    assert sorted(article.body for article in stored(learned)) == sorted(
        {"\n\n".join(each.paragraphs) for each in ARTICLES + later}
    )


def test_the_check_finds_a_redesign_and_changes_no_story(proxy, learned):
    before = stored(learned)
    publish(proxy, ARTICLES, redesigned_page)
    [check] = check_sites(None, learned, 0)

    assert (check.outcome, check.events[-1].change, check.events[-1].version) == ("redesigned", "learned", 2)
    assert stored(learned) == before
    assert [check.findings["same"] for check in check_sites(SITE, learned, 0)] == [55]


def test_edited_and_removed_stories_raise_no_alarm(proxy, learned):
    for each in ARTICLES[:6]:
        proxy.pages[each.path] = story_page(replace(each, paragraphs=(*each.paragraphs[:3], story(99).paragraphs[0])))
    proxy.pages |= {ARTICLES[6].path: None, ARTICLES[7].path: (302, {"Location": "/"}, "")}
    proxy.pages[ARTICLES[8].path] = text_page("Not found", ["This page has been taken down."])
    [check] = check_sites(SITE, learned, 0)

    assert check.outcome == "unchanged"
    assert check.findings == {"same": 46, "edited": 6, "removed": 3, "unreachable": 0, "changed": 0}


@pytest.mark.parametrize(
    "answer", [(403, {}, ""), text_page("Maintenance", ["We will be back soon."])], ids=["403", "notice"]
)
def test_a_site_that_is_down_is_no_redesign(proxy, learned, answer):
    proxy.pages |= {each.path: answer for each in ARTICLES}
    [check] = check_sites(SITE, learned, 0)
    assert (check.outcome, [event.change for event in check.events]) == ("down", ["not checked"])


def test_collect_checks_twice_a_month(learned, monkeypatch):
    start = clock.now()
    for days, events in [(14, []), (16, [("checked", 1)]), (17, [])]:
        monkeypatch.setattr(clock, "now", lambda days=days: start + timedelta(days))
        assert collect(learned) == events


def test_the_commands(proxy, learned, command):
    def run(*arguments, status=0):
        done = command("templates", *arguments, "--db", learned)
        assert done.returncode == status, done.stderr
        return done

    def versions():
        return [(each["live"], each["pinned"]) for each in map(json.loads, run("list").stdout.splitlines())]

    assert "no version before" in run("rollback", SITE, status=1).stderr
    edited = json.loads(run("export", HOME).stdout)
    edited["layouts"][0]["source"] = ".author"
    Path("edited.json").write_text(json.dumps(edited))
    run("import", "edited.json", "--pin")
    assert versions() == [(False, False), (True, True)]
    assert json.loads(run("show", SITE).stdout)["layouts"][0]["source"] == [".author"]

    publish(proxy, ARTICLES, redesigned_page)
    assert "mend or unpin" in run("check", "--delay", 0).stderr
    assert "is pinned" in run("learn", SITE, status=1).stderr
    run("rollback", SITE)
    assert versions() == [(True, True), (False, False)]
    run("unpin", SITE)
    assert "template 3 learned" in run("learn", SITE).stderr
    changes = [json.loads(line)["change"] for line in run("history", SITE).stdout.splitlines()]
    assert changes == ["learned", "imported", "checked", "rolled back", "unpinned", "learned"]

    read = command("extract", "-", "--template", "edited.json", stdin=story_page(story(80)).encode())
    assert json.loads(read.stdout)["evidence"]["title"]["supplier"] == "template"
