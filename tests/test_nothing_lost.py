"""A guess is never final: each way in which a crawl could lose an article to a decision of its own."""

import json
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from newsroom import WALLS, frame, list_page, paged_story, story, story_markup, story_page, text_page
from trials import publish, running, simulated_time, wait_until, watch, work_until

import newsloom
from newsloom.api.collection import collect_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.errors import RejectedDataError
from newsloom.maintenance import review
from newsloom.models import Models
from newsloom.store import Store, articles
from newsloom.store.url_records import State
from newsloom.urls import url_key

HOST = "courier.example"
HOME = f"http://{HOST}"
DB = "news.db"
NOTICE = ["Version 2.4 is out. It fixes three faults in the importer and starts faster.", "You can download it here."]


def collect(db=DB, url=HOME + "/"):
    summary = CrawlSummary(url)
    collect_sites([summary], db, CrawlOptions(0))
    return summary


def bodies(db=DB):
    with Store(db) as store:
        return {article.url.removeprefix(HOME): article.body for article in store.articles()}


def bodies_of(stories):
    return {each.path: "\n\n".join(each.paragraphs) for each in stories}


def show(proxy, stories, page=story_page):
    proxy.pages |= {each.path: page(each) for each in stories} | {"/": list_page("Latest news", stories)}


def states(db=DB):
    with Store(db) as store:
        return {each.url.removeprefix(HOME): each.state for each in store.pages.all() if each.is_article}


def feed(entries):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{"".join(entries)}</feed>'


@pytest.mark.parametrize("wall", WALLS.values(), ids=WALLS)
def test_stories_behind_a_wall_are_probed_and_stored_later_though_no_list_names_them(proxy, wall):
    stories = [story(number) for number in range(30)]
    show(proxy, stories, lambda _: wall)
    proxy.pages["/consent"] = text_page("Ihre Auswahl", ["Bitte treffen Sie eine Auswahl, um fortzufahren."])
    for _ in range(3):
        proxy.requests.clear()
        assert "blocked" in str(collect().blocked)
        assert len({each.path for each in stories} & set(proxy.paths)) <= 10
    assert bodies() == {}
    with Store(DB) as store, pytest.raises(newsloom.InputError):
        review.restore(store, HOME + stories[0].path, Models())

    show(proxy, stories)
    proxy.pages["/"] = list_page("Latest news", [])
    assert collect().blocked is None
    assert bodies() == bodies_of(stories)


def test_a_site_that_refuses_only_some_stories_gives_all_the_others(proxy):
    stories = [story(number) for number in range(40)]
    show(proxy, stories)
    proxy.pages |= {each.path: (403, {}, "") for each in stories[:7] + stories[12:22]}

    assert collect().blocked is None
    assert bodies() == bodies_of(stories[7:12] + stories[22:])


def test_a_wall_that_a_feed_vouches_for_does_not_stay_stored(proxy):
    stories = [story(number) for number in range(6)]
    show(proxy, stories, lambda _: text_page("Notice", NOTICE))
    proxy.pages["/f"] = feed(f'<entry><link href="{s.path}"/><published>{s.day}</published></entry>' for s in stories)
    collect(url=f"{HOME}/f")
    assert bodies() == {}

    show(proxy, stories)
    collect(url=f"{HOME}/f")
    assert bodies() == bodies_of(stories)


def test_a_wall_on_a_later_page_leaves_a_story_incomplete_until_it_is_gone(proxy):
    stories = [story(number) for number in range(3)]
    show(proxy, stories)
    pages = paged_story(stories[0])
    proxy.pages |= pages | {list(pages)[1]: WALLS["consent"]}
    collect()
    assert states()[stories[0].path] is State.INCOMPLETE

    proxy.pages |= pages
    collect()
    assert bodies() == bodies_of(stories)


def test_a_long_retry_after_binds_the_next_run_too(proxy):
    show(proxy, [story(number) for number in range(4)], lambda _: (429, {"Retry-After": "7200"}, ""))
    collect()
    proxy.requests.clear()

    assert "asked for a pause" in str(collect().error)
    assert proxy.requests == []


def test_a_story_is_given_up_after_thirty_days_and_retry_asks_again(server, command, monkeypatch):
    stories = [story(number) for number in range(400, 404)]
    show(server, stories)
    server.pages[stories[0].path] = (403, {}, "")
    with simulated_time(server) as now:
        for _ in range(16):
            collect()
            assert states()[stories[0].path] is State.FAILED or now[0].day == 31
            now[0] += timedelta(days=2)
        [row] = map(json.loads, command("pages", "--db", DB, "--state", "given-up").stdout.splitlines())
        assert (row["url"], row["code"], row["next_attempt"]) == (HOME + stories[0].path, "http_status", None)

        show(server, stories)
        assert "1 new" in command("retry", HOST, "--db", DB, "--delay", 0).stderr
    assert bodies() == bodies_of(stories)


@pytest.mark.parametrize("name", ["ref", "sid", "session_id", "pk_id"])
def test_an_id_in_a_doubtful_parameter(proxy, name):
    stories = [story(number, path=f"/story.php?{name}={4100 + number}") for number in range(10)]
    show(proxy, stories)
    collect()
    assert bodies() == bodies_of(stories)


def test_a_url_is_fetched_as_linked_and_a_parameter_ignored_once_it_has_changed_nothing(proxy):
    stories = [story(number) for number in range(8)]
    proxy.fallback = lambda path: next((story_page(each) for each in stories if path.startswith(each.path)), None)
    for visit in range(4):
        linked = [replace(each, path=f"{each.path}?utm_source=a&ref=visit{visit}") for each in stories]
        proxy.pages["/"] = list_page("Latest news", linked)
        proxy.requests.clear()
        collect()
        asked = [path for path in proxy.paths if "ref=" in path]
        assert all("utm_source=a" in path for path in asked)

    assert len(asked) <= 1
    assert sorted(bodies().values()) == sorted(bodies_of(stories).values())
    assert not any("utm_" in url for url in bodies())


def bulletins():
    base = story(0)
    return [
        replace(
            base,
            path=f"/local/flood-bulletin-{7000 + hour}.html",
            paragraphs=(*base.paragraphs, f"At {hour} o'clock the river stood at 4.{hour} metres."),
        )
        for hour in range(10)
    ]


def test_bulletins_that_share_most_of_their_text_are_all_stored(proxy, db):
    show(proxy, bulletins())
    collect(db)
    assert bodies(db) == bodies_of(bulletins())


def test_undated_bulletins_are_all_stored(proxy):
    def undated(each):
        markup = story_markup(each)
        return frame(each.title, markup[: markup.index(" · ")] + markup[markup.index("</time>") + 7 :])

    show(proxy, bulletins(), undated)
    collect()
    assert bodies() == bodies_of(bulletins())


def test_texts_that_share_a_headline_a_day_and_a_canonical_link_are_all_stored(proxy):
    stories = [replace(story(number), title=story(0).title, day=story(0).day) for number in range(10)]
    show(proxy, stories, lambda each: story_page(each, head=f'<link rel="canonical" href="{stories[0].path}">'))
    collect()
    assert bodies() == bodies_of(stories)


def test_a_brief_does_not_keep_out_the_full_story(proxy):
    brief = replace(story(0), path="/local/a-first-brief-on-it-100.html", paragraphs=story(0).paragraphs[:1])
    show(proxy, [brief, story(1), story(2)])
    collect()
    show(proxy, [story(0), story(1), story(2)])
    collect()
    assert bodies() == bodies_of([brief, story(0), story(1), story(2)])


@pytest.mark.parametrize("tag_page_first", [True, False])
def test_a_page_with_a_storys_opening_gives_way_to_the_story(proxy, tag_page_first):
    full = story(0)
    tag = replace(full, path="/topic/all-about-the-footbridge-100.html", paragraphs=full.paragraphs[:2])
    teaser = story_page(tag).replace(f"<h1>{full.title}</h1>", f'<h1><a href="{full.path}">{full.title}</a></h1>')
    for each in [tag, full] if tag_page_first else [full, tag]:
        show(proxy, [each, story(1), story(2)])
        proxy.pages[tag.path] = teaser
        collect()

    assert bodies() == bodies_of([full, story(1), story(2)])
    assert states()[tag.path] is State.DROPPED


def test_an_undated_notice_that_an_atom_entry_names_with_only_its_update_time(proxy):
    notices = [story(number) for number in range(4)]
    show(proxy, notices, lambda each: text_page(each.title, NOTICE))
    proxy.pages["/f"] = feed(
        f'<entry><link href="{s.path}"/><updated>{s.day}T09:00:00Z</updated></entry>' for s in notices
    )
    collect(url=f"{HOME}/f")
    assert bodies().keys() == bodies_of(notices).keys()


def test_a_caller_that_stops_has_seen_every_story_that_was_stored(proxy):
    show(proxy, [story(number) for number in range(12)])
    with closing(newsloom.collect(HOME, DB, delay=0)) as collected:
        seen = [next(collected).url.removeprefix(HOME) for _ in range(3)]
    assert list(bodies()) == seen


def test_a_page_that_the_database_refuses_fails_alone(proxy, monkeypatch):
    stories = [story(number) for number in range(4)]
    show(proxy, stories)
    add = articles.add

    def add_with_a_value_too_large(connection, article, prints):
        if article.title == stories[0].title:
            raise RejectedDataError("a value is too large")
        return add(connection, article, prints)

    monkeypatch.setattr(articles, "add", add_with_a_value_too_large)
    collect()

    assert bodies() == bodies_of(stories[1:])
    assert states()[stories[0].path] is State.FAILED


def test_postgresql_tells_a_refused_value_from_a_broken_database(postgres):
    with Store(postgres.new_database(), create=True) as store, pytest.raises(RejectedDataError):
        store.sites.change("nul\0.example", rendered=True)


def test_restore_gives_back_exactly_what_was_dropped_and_only_a_purge_erases(proxy, db):
    stories = [story(number) for number in range(3)]
    url = HOME + stories[0].path
    copy = replace(stories[0], path="/local/moved-to-a-new-place-77.html")
    show(proxy, stories)
    collect(db)
    with Store(db) as store:
        record, first = store.article_at(url_key(url))
        store.revisions.correct(record, replace(first, authors=("The desk",)), store.pages.documents(record.key))
        before = list(store.articles()), store.revisions.of(first.id)

        review.drop(store, url)
        show(proxy, [copy, *stories])
        assert collect(db).new == 0
        assert (store.count_articles(HOST), newsloom.search(f'"{first.title}"', db)) == (2, [])

        review.restore(store, url, Models())
        assert (list(store.articles()), store.revisions.of(first.id)) == before
        assert [hit.id for hit in newsloom.search(f'"{first.title}"', db)] == [first.id]
        assert states(db)[copy.path] is State.DUPLICATE

        review.purge(store, url)
        assert store.pages.documents(record.key) == store.pages.documents(url_key(HOME + copy.path)) == []
        with pytest.raises(newsloom.InputError):
            review.restore(store, url, Models())
        show(proxy, [replace(copy, path="/local/moved-to-a-third-place-78.html"), *stories])
        assert (collect(db).new, store.count_articles(HOST)) == (0, 2)


@pytest.mark.parametrize("change", ["pause", "remove"])
def test_a_turn_ends_when_its_site_is_paused_or_removed(server, db, change):
    publish(server, HOST, range(200))
    watch(db, [HOST], delay=0.1)
    with running(server, "worker", "--db", db, stderr=subprocess.DEVNULL), Store(db) as store:
        wait_until(lambda: len(server.requests) > 5)
        store.watched.remove([HOST]) if change == "remove" else store.watched.change([HOST], paused=True)
        time.sleep(2)
        asked = len(server.requests)
        time.sleep(0.6)
        assert len(server.requests) == asked


def test_a_turn_with_the_clock_a_year_ahead_does_not_silence_the_site(server, db):
    publish(server, HOST, range(4))
    with simulated_time(server) as now:
        today = now[0]
        watch(db, [HOST])
        now[0] = today + timedelta(days=365)
        work_until(db, now, now[0])
        now[0] = today + timedelta(minutes=10)
        wanted = publish(server, HOST, range(8))
        work_until(db, now, now[0])
    assert len(bodies(db)) == len(wanted)
    with Store(db) as store:
        assert all(each.due_at < today + timedelta(days=8) for each in store.pages.all() if each.due_at)


def test_requests_go_on_while_the_database_is_locked(server):
    wanted = publish(server, HOST, range(20))
    watch(DB, [HOST], delay=0.05)
    with running(server, "worker", "--once", "--db", DB, stderr=subprocess.DEVNULL) as worker:
        wait_until(lambda: any(path.endswith(".html") for path in server.paths))
        with closing(sqlite3.connect(DB, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            asked = len(server.requests)
            wait_until(lambda: len(server.requests) >= asked + 8)
        assert worker.wait() == 0
    assert len(bodies()) == len(wanted)


def test_cookies_cannot_be_read_from_a_store_and_their_site_pauses_without_the_key(proxy, command, monkeypatch):
    def listed():
        return json.loads(command("sites", "list", "--db", DB).stdout)

    publish(proxy, HOST, range(3))
    command("sites", "add", HOME, "--cookie", "token=s3cret", "--delay", 0, "--db", DB)
    assert not any(b"s3cret" in file.read_bytes() for file in Path().glob(f"{DB}*"))

    key = Path("config/newsloom/secret.key").read_text()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("elsewhere").absolute()))
    assert command("worker", "--once", "--db", DB).returncode == 0
    assert (listed()["state"], "NEWSLOOM_SECRET_KEY" in listed()["problem"], proxy.requests) == ("paused", True, [])

    monkeypatch.setenv("NEWSLOOM_SECRET_KEY", key)
    command("worker", "--once", "--db", DB)
    assert (listed()["state"], proxy.requests[-1].headers["Cookie"]) == ("ok", "token=s3cret")
