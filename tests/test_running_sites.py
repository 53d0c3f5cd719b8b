"""What the command, the API and the console all do to watched sites, with a worker on a simulated clock."""

from datetime import date, timedelta

import pytest
from newsroom import JOB, list_page, story, story_page, text_page, whole_site
from trials import publish, simulated_time, work_until

from newsloom import InputError
from newsloom.store import Store
from newsloom.store.url_records import State
from newsloom.watching import gaps, steering
from newsloom.watching.adding import Caller, add_site, add_sites, watch_again
from newsloom.watching.advice import advice_on
from newsloom.watching.settings import as_typed_span, typed_settings
from newsloom.watching.site_lists import parse_site_url, read_sites
from newsloom.watching.states import Group, all_sites, one_site

HOST, HOME = "courier.example", "http://courier.example"
USER = Caller(delay_seconds=0)
STRANGER = Caller(delay_seconds=0, may_name_private=False, is_local=False)


@pytest.fixture
def store(db):
    with Store(db, create=True) as opened:
        yield opened


@pytest.fixture
def work(server, db, store):
    with simulated_time(server) as now:
        yield lambda minutes=0: work_until(db, now, now[0] + timedelta(minutes=minutes))


def add(store, url, caller=USER, **typed):
    return add_site(store, parse_site_url(url), typed_settings(**typed), caller)


def test_each_pasted_line_is_a_site_or_is_refused(store):
    pasted = "hello\n1、信使报：http://courier.example/。\nledger.example, herald.example\n\n42\n10.0.0.1:81\ntwo words"
    added = add_sites(store, read_sites(pasted.encode()), {}, STRANGER)

    assert [url.site for url in added.new] == [HOST, "ledger.example", "herald.example"]
    assert [(each.line, each.text) for each in added.refusals] == [
        (1, "hello"),
        (5, "42"),
        (6, "https://10.0.0.1:81/"),
        (7, "two words"),
    ]
    assert [parse_site_url(each) for each in ("http://intranet", "intranet:81")] == [
        "http://intranet/",
        "https://intranet:81/",
    ]


def test_an_address_that_is_added_again_takes_the_new_spelling_and_keeps_its_settings(store):
    add(store, f"https://{HOST}", every="2h")
    add(store, HOME, STRANGER)
    add(store, HOST)
    assert [(url.url, url.every_seconds) for url in store.watched.all()] == [(f"{HOME}/", 7200)]

    add_site(store, f"https://{HOST}/", {"headers": {"Cookie": "a=b"}}, USER)
    with pytest.raises(InputError, match="has headers or cookies"):
        add(store, HOME, STRANGER)
    assert store.watched.get(HOST).url == f"https://{HOST}/"


def test_a_site_takes_the_name_of_where_its_stories_are(server, store, work):
    publish(server, HOST, range(3))
    publish(server, "ledger.example", range(3, 6))
    items = "".join(f"<item><link>http://ledger.example{story(n).path}</link></item>" for n in range(3, 6))
    server.pages |= {
        "http://old.example/": (301, {"Location": f"{HOME}/"}, ""),
        "http://feeds.example/ledger": f"<rss><channel>{items}</channel></rss>",
        "http://walled.example/": (302, {"Location": "http://consent.example/"}, ""),
        "http://consent.example/": text_page("Your privacy", ["We use cookies."]),
    }
    for url in ("http://old.example", "http://feeds.example/ledger", "http://walled.example"):
        add(store, url, every="3h")
    work()

    assert [(site.site, site.stories, site.state) for site in all_sites(store)] == [
        (HOST, 3, "ok"),
        ("ledger.example", 3, "ok"),
        ("walled.example", 0, "flagged"),
    ]
    assert [url.moved_to for url in one_site(store, "old.example").addresses] == [f"{HOME}/"]
    add(store, HOME)
    assert [(url.url, url.every_seconds) for url in store.watched.all(HOST)] == [(f"{HOME}/", 10800)]


def test_a_bad_address_is_removed_alone_and_does_not_return_with_its_site(server, store, work):
    publish(server, HOST, range(3))
    add(store, HOME, every="2h", exclude=["/jobs/"])
    add(store, f"{HOME}/nwes/")
    work(0.1)
    site = one_site(store, HOST)
    assert (site.state, site.group, [url.state for url in site.addresses]) == ("ok", Group.TROUBLE, ["ok", "flagged"])
    assert "spelling" in str(advice_on(site.problem))

    steering.remove(store, steering.urls_of(store, HOST, f"{HOME}/nwes/"))
    work(0.1)
    steering.remove(store, steering.urls_of(store, HOST))
    assert (one_site(store, HOST).state, store.watched.due()) == ("not watched", [])
    watch_again(store, HOST, STRANGER)
    assert [(url.url, url.every_seconds, url.exclude) for url in store.watched.all()] == [
        (f"{HOME}/", 7200, ["/jobs/"])
    ]


def test_collect_now_reads_lists_that_are_not_due(server, store, work):
    server.pages, stories = whole_site()
    server.has_etags = True
    add(store, HOME)
    work()
    fresh = story(41, "business")
    server.pages |= {"/business/": list_page("Business", [fresh, *stories[-5:]]), fresh.path: story_page(fresh)}
    steering.resume(store, store.watched.all())
    work()
    assert store.count_articles(HOST) == len(stories)

    steering.collect_now(store, store.watched.all())
    work()
    assert store.count_articles(HOST) == len(stories) + 1


def test_new_settings_bring_what_the_old_ones_left_out(server, store, work):
    wanted = publish(server, HOST, range(40), each_page=5)
    server.has_etags = True
    add(store, HOME, since="2024-06-26", exclude=["harwick-"])
    work()
    assert store.count_articles(HOST) == 4

    steering.change_settings(store, store.watched.all(), typed_settings(since="", exclude=[]))
    work()
    assert store.count_articles(HOST) == len(wanted)


def test_missing_stories_say_why_and_when_and_can_be_retried(server, store, work):
    publish(server, HOST, range(12), each_page=8)
    whole = dict(server.pages)
    gone, job = (HOME + story(number).path for number in (1, 2))
    server.pages |= {gone: (410, {}, ""), job: text_page("Sales manager", JOB), f"{HOME}/page/2/": (403, {}, "")}
    add(store, HOME)
    work()
    [missing] = gaps.missing_articles(store, HOST, None, 10)
    [dropped] = gaps.dropped_pages(store, HOST, 10, 0, by_user=False)

    assert (missing.url, missing.state, "410" in str(missing.reason)) == (gone, State.GONE, True)
    assert missing.next_attempt > missing.checked_at
    assert [gap.url for gap in gaps.unfinished_lists(store, HOST)] == [f"{HOME}/page/2/"]
    assert (dropped.headline, store.gaps.sites_with_dropped()) == ("Sales manager", [HOST])

    server.pages = whole
    assert steering.retry(store, HOST, gone) == 1
    work()
    assert (gaps.count_gaps(store, HOST), store.count_articles(HOST)) == ({}, 7)
    steering.retry(store, HOST)
    work()
    assert (gaps.unfinished_lists(store, HOST), store.count_articles(HOST)) == ([], 11)


def test_silence_is_dated_from_the_last_story(server, store, work):
    publish(server, HOST, range(100, 104))
    add(store, HOME, every="1d")
    work(5 * 24 * 60)
    site = one_site(store, HOST)

    assert site.last_story_at.date() == story(100).day == date(2024, 3, 22)
    assert "no story since 2024-03-22" in str(site.problem)


def test_a_worker_that_was_killed_counts_as_stopped(server, store):
    with simulated_time(server) as now:
        assert store.workers.collecting().last_seen_at is None
        started_at = now[0]
        store.workers.note("one")
        assert store.workers.collecting().workers == 1
        now[0] += timedelta(minutes=1)
        assert (store.workers.collecting().workers, store.workers.collecting().last_seen_at) == (0, started_at)


@pytest.mark.parametrize("seconds", [0.1, 1, 1.5, 100, 600, 5400, 86400])
def test_a_form_reads_back_the_span_that_it_shows(seconds):
    assert typed_settings(every=as_typed_span(seconds)) == {"every_seconds": seconds}
