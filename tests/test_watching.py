import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from newsroom import JOB, frame, list_page, story, story_page, text_page
from trials import publish, simulated_time, watch, work_until

from newsloom import InputError
from newsloom.store import Store
from newsloom.urls import url_key
from newsloom.watching.site_lists import read_site_list

HOST, HOME = "courier.example", "http://courier.example"


@pytest.fixture
def wait(server, db):
    """Lets a worker run for some simulated hours, and gives the watched site."""
    publish(server, HOST, range(10))
    with simulated_time(server) as now:
        watch(db, [HOST])

        def run(hours):
            work_until(db, now, now[0] + timedelta(hours=hours))
            with Store(db) as store:
                return store.watched.all()[0]

        run(0)
        yield run


def texts(db, each):
    with Store(db) as store:
        article = store.article_at(url_key(HOME + each.path)).article
        return [*(each.article.body for each in store.revisions.of(article.id) if not each.is_notice), article.body]


def test_a_correction_is_taken_some_hours_later_and_the_earlier_text_kept(server, db, wait, command):
    corrected = replace(story(0), paragraphs=(*story(0).paragraphs[:3], story(30).paragraphs[0]))
    server.pages[HOME + corrected.path] = story_page(corrected)
    wait(5)
    assert server.paths.count(corrected.path) == 1
    wait(48)

    assert texts(db, corrected) == ["\n\n".join(each.paragraphs) for each in (story(0), corrected)]
    assert (server.paths.count(corrected.path), server.paths.count(story(9).path)) == (3, 1)
    assert len(texts(db, story(1))) == 1
    assert len(command("revisions", HOME + corrected.path, "--db", db).stdout.splitlines()) == 2


@pytest.mark.parametrize(
    "page",
    [None, text_page("Gone", ["This story has expired."]), story_page(story(0), f"<p>{story(0).paragraphs[0]}</p>")],
    ids=["gone", "a notice", "a teaser"],
)
def test_a_stored_story_is_never_replaced_by_less(server, db, wait, page):
    server.pages[HOME + story(0).path] = page
    wait(7)
    assert texts(db, story(0)) == ["\n\n".join(story(0).paragraphs)]


FRESH = [story(number) for number in range(70, 76)]


@pytest.mark.parametrize(
    ("pages", "hours", "cause"),
    [
        ({"/": (403, {}, "")}, 1, "403 Forbidden"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, 33, "robots.txt"),
        ({"/": frame("Your privacy", "<p>We and our partners use cookies.</p>")}, 1, "no longer links"),
        ({"/": list_page("News", FRESH)} | {each.path: (403, {}, "") for each in FRESH}, 1, "403 Forbidden (6)"),
        ({"/": list_page("News", FRESH)} | {each.path: text_page("Job", JOB) for each in FRESH}, 1, "job advert"),
        ({}, 72, "stopped publishing"),
    ],
)
def test_a_site_that_falls_silent_is_flagged_with_the_cause_until_it_yields(server, wait, pages, hours, cause):
    assert wait(1).state == "ok"
    server.pages |= {HOME + path: page for path, page in pages.items()}
    assert cause in str(wait(hours).problem)

    server.pages.pop(f"{HOME}/robots.txt", None)
    publish(server, HOST, range(40, 45))
    assert wait(33).state == "ok"


def test_a_long_retry_after_is_kept_across_runs(server, wait):
    server.pages[f"{HOME}/"] = (429, {"Retry-After": "7200"}, "")
    server.requests.clear()
    assert "429" in str(wait(1.9).problem)
    assert server.paths.count("/") == 1


def test_every_sets_a_fixed_pace(server, db):
    publish(server, HOST, range(400, 405))
    with simulated_time(server) as now:
        watch(db, [HOST], every=3600)
        work_until(db, now, now[0] + timedelta(hours=3.5))
    assert server.paths.count("/") == 4


def test_the_commands(proxy, db, command):
    def run(*arguments):
        done = command(*arguments, "--db", db)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    publish(proxy, HOST, range(4))
    Path("sites.csv").write_text("name,url,every\r\nThe Ledger,http://ledger.example,2h\r\n")
    run("sites", "add", "sites.csv", HOME, "--delay", "0")
    run("sites", "add", f"{HOME}/", "--cookie", "token=s3cret")
    run("sites", "pause", "ledger.example")
    run("worker", "--once")

    courier, ledger = run("sites", "list")
    assert (courier["state"], courier["stories"], courier["delay_seconds"], courier["headers"]) == (
        "ok",
        4,
        0,
        ["Cookie"],
    )
    assert (ledger["state"], ledger["every_seconds"]) == ("paused", 7200)
    assert {(each.host, each.headers["Cookie"]) for each in proxy.requests} == {(HOST, "token=s3cret")}
    run("sites", "resume", "ledger.example")
    run("sites", "remove", HOST)
    assert [each["state"] for each in run("sites", "list")] == ["new"]
    assert len(run("export")) == 4
    assert "not watched" in command("sites", "pause", HOST, "--db", db).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "# 我的网站\n\n Courier.Example \nhttp://ledger.example/a,b/  # 本地\n",
        "url\ncourier.example\nhttp://ledger.example/a,b/",
        'Name,URL\n"Courier, The",courier.example\n"账本\n日报","http://ledger.example/a,b/"\n,\n',
        "sep=;\n我的网站\n\n名称;网址\n信使报;courier.example\nLedger.com;http://ledger.example/a,b/\n",
        "信使报\thttps://courier.example/\n账本\thttp://ledger.example/a,b/\n",
        '<?xml version="1.0"?>\n<opml><body><outline text="新闻 & more">\n<outline htmlUrl="https://courier.example/"/>'
        '<outline xmlUrl="http://ledger.example/a,b/" htmlUrl="http://ledger.example/"/></outline></body></opml>',
    ],
    ids=["text", "column", "csv", "excel", "tabs", "opml"],
)
def test_lists_as_people_save_them(text, encoding, line_end):
    Path("list").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert [each.url for each in read_site_list(Path("list"))] == [
        "https://courier.example/",
        "http://ledger.example/a,b/",
    ]


def test_a_row_of_units_does_not_hide_the_header():
    Path("list").write_text("name,url,delay\n,,seconds\nCourier,courier.example,3\n")

    assert [each.settings for each in read_site_list(Path("list"))] == [{"delay_seconds": 3}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"courier.example\nthe ledger\n", "line 2"),
        (b"oops\ncourier.example", "line 1"),
        (b"\n", "no site"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_bad_list_is_refused_whole(data, cause):
    Path("list").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_site_list(Path("list"))
