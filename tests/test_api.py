import base64
import json
import threading
from xml.etree import ElementTree

import pytest
from newsroom import story, story_page
from stock import article, hostile, put
from trials import publish, wait_until

import newsloom

HOME = "http://courier.example"


def test_extract(serve, server):
    api, page, url = serve(), story_page(story(0)), HOME + story(0).path
    server.pages[url] = page

    assert api.ask("POST", "/api/extract", {"html": page, "url": url}).json == newsloom.extract(page, url).to_dict()
    assert api.ask("POST", "/api/extract", {"url": url}).json["title"] == story(0).title
    refusals = {
        "{}": 400,
        '{"html": ""}': 400,
        '{"html": 3}': 422,
        '{"url": "two words"}': 400,
        json.dumps({"url": f"{HOME}/absent"}): 502,
        '{"html": "<p>\\ud800"': 422,
    }
    assert {body: api.ask("POST", "/api/extract", body.encode()).status for body in refusals} == refusals
    assert api.ask("POST", "/api/extract", b'{"html": "<p>half \\ud800 a pair"}').status in {200, 422}
    assert api.ask("POST", "/api/extract", b"{}", {"Content-Length": "99000000"}).status == 413


def test_it_fetches_no_private_address_unless_allowed(serve, server):
    api, own = serve("--no-worker"), f"{server.url}/a"
    server.pages = {"/a": story_page(story(0)), "/away": (302, {"Location": own}, "")}
    asked = [("/api/extract", own), ("/api/sites", own), ("/api/extract", f"{HOME}/away")]

    assert ["private address" in api.ask("POST", path, {"url": url}).json["detail"] for path, url in asked] == [
        True
    ] * 3
    assert "/a" not in server.paths
    assert serve("--allow-private").ask("POST", "/api/extract", {"url": own}).status == 200


def test_a_slow_page_blocks_no_other_request(serve, server):
    api, release = serve(), threading.Event()
    server.pages["/slow"] = lambda: release.wait(20) and story_page(story(0))
    slow = threading.Thread(target=api.ask, args=("POST", "/api/extract", {"url": f"{HOME}/slow"}))
    large = threading.Thread(target=api.ask, args=("POST", "/api/extract", {"html": "<div><p>Some words. " * 60_000}))
    slow.start()
    large.start()
    wait_until(lambda: "/slow" in server.paths)

    assert (api.get("/api/health").json["status"], slow.is_alive(), large.is_alive()) == ("ok", True, True)
    release.set()
    slow.join()
    large.join()


def test_articles_feeds_and_exports(serve, db):
    put(
        db,
        [*(article(number, f"Bridge {number}", f"Report {number} on the bridge.") for number in range(5)), hostile()],
    )
    api = serve("--db", db)
    first = api.get("/api/articles", q="bridge", limit=3).json
    second = api.get("/api/articles", q="bridge", limit=3, next=first["next"]).json

    assert [each["title"] for each in first["articles"] + second["articles"]] == [f"Bridge {n}" for n in range(5)]
    assert second["next"] is None
    assert "<script" not in api.get("/api/articles/6").json["html"]
    bad = [{"since": "May"}, {"next": "x"}, {"limit": 0}, {"q": "\0"}, {"site": "a b"}]
    assert [api.get("/api/articles", **query).status for query in bad] == [400, 400, 422, 400, 400]
    assert [api.get(f"/api/articles/{number}").status for number in (0, 99, 10**30)] == [404] * 3
    assert api.get("/api/articles", q=hostile().title, author=hostile().title).json["articles"][0]["id"] == 6

    feed = ElementTree.fromstring(api.get("/api/feed", q="<b>", site="courier.example").body)
    assert feed.findtext("{*}title") == "<b> · courier.example"
    assert len(ElementTree.fromstring(api.get("/api/feed").body).findall("{*}entry")) == 6

    export = api.get("/api/export", q="bridge")
    assert len(export.body.splitlines()) == 5
    assert api.get("/api/export", cursor=export.headers["Newsloom-Cursor"]).body == b""
    assert api.get("/api/export", format="csv").body.startswith(b"\xef\xbb\xbf")


def test_a_site_is_added_collected_paused_and_removed(serve, server, db):
    api, path = serve("--db", db), "/api/sites/courier.example"
    publish(server, "courier.example", range(52))

    assert api.ask("POST", "/api/sites", {"url": HOME}).status == 201
    wait_until(lambda: api.get(path).json["state"] == "ok")
    assert [(each["site"], each["stories"]) for each in api.get("/api/sites").json["sites"]] == [
        ("courier.example", 52)
    ]
    assert api.get("/api/runs", site=HOME).json["runs"][0]["counts"]["new"] == 52
    assert api.get("/api/templates").json["templates"][0]["version"] == 1
    assert api.get("/api/templates/courier.example").json["events"][0]["change"] == "learned"
    read = api.ask("POST", "/api/extract", {"html": story_page(story(70)), "url": f"{HOME}/a"}).json
    assert read["evidence"]["body"]["supplier"] == "template"
    assert b'newsloom_sites{state="ok"} 1.0' in api.get("/api/metrics").body

    assert api.ask("PATCH", path, {"paused": True}).json["state"] == "paused"
    assert [api.ask("DELETE", path).status for _ in range(2)] == [204, 404]
    assert "/api/extract" in api.get("/openapi.json").json["paths"]


def test_a_sites_settings_are_changed_and_unknown_keys_refused(serve):
    api, path = serve("--no-worker"), "/api/sites/courier.example"
    chosen = {"every_seconds": 600, "since": "2024-05-14", "include": ["/news/"], "exclude": ["x"], "render": "never"}

    def settings(answer):
        return [{name: address[name] for name in chosen} for address in answer.json["addresses"]]

    assert settings(api.ask("POST", "/api/sites", {"url": HOME} | chosen)) == [chosen]
    listed = api.ask("POST", "/api/site-lists", {"text": f"{HOME}/local/\nhello\n{HOME}"}).json
    assert (listed["added"], listed["known"], listed["refused"][0]["line"]) == ([f"{HOME}/local/"], [f"{HOME}/"], 2)
    cleared = {"every_seconds": None, "since": None, "include": [], "exclude": [], "render": "auto"}
    assert settings(api.ask("PATCH", path, {"delay_seconds": 3})) == [chosen, cleared]
    assert settings(api.ask("PATCH", path, cleared, url=HOME)) == [cleared, cleared]
    bad = [{"pace": 1}, {"render": "maybe"}, {"delay_seconds": -1}, {"since": "May"}, {"include": ["^/a$"]}]
    assert [api.ask("PATCH", path, change).status for change in bad] == [422, 422, 422, 400, 400]

    assert api.ask("DELETE", path, url=f"{HOME}/local/").status == 204
    assert [api.ask("POST", f"{path}/{action}").status for action in ("collect", "retry", "watch")] == [202, 202, 200]
    everything = api.get("/api/sites").json
    assert ([each["delay_seconds"] for each in everything["sites"][0]["addresses"]], everything["workers"]) == ([3], 0)


def test_on_loopback_other_names_and_pages_are_refused(serve):
    api = serve()
    statuses = [
        ({"Host": f"localhost:{api.port}"}, 200),
        ({"Origin": api.url}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
    ]
    assert [(headers, api.get("/api/sites", headers).status) for headers, _ in statuses] == statuses


def test_a_token_is_needed_beyond_loopback_and_then_for_everything(serve, command):
    assert "needs a token" in command("serve", "--host", "0.0.0.0").stderr
    api, basic = serve("--token", "s3cret"), base64.b64encode(b"anyone:s3cret").decode()
    given = ["", "Bearer wrong", "Basic ???", "Bearer s3cret", f"Basic {basic}"]

    assert [api.get("/api/sites", {"Authorization": each, "Host": "news.example"}).status for each in given] == [
        401
    ] * 3 + [200] * 2
    assert [api.get(path).status for path in ("/", "/openapi.json", "/api/metrics", "/api/health")] == [401] * 3 + [200]


def test_a_busy_port(serve, command):
    assert "choose another" in command("serve", "--port", serve().port).stderr


@pytest.mark.parametrize("path", ["/stories/7", "/sites/absent.example", "/inspect?stored=absent.example", "/absent"])
def test_the_console_says_what_is_missing(serve, path):
    answer = serve().get(path)
    assert (answer.status, b'role="alert"' in answer.body) == (404, True)


def test_bad_json_is_refused_without_being_quoted(serve):
    api = serve("--no-worker")
    many_values = b'{"html": [' + b"[]," * 500_000 + b'"secret"]}'
    refusals = [
        ("/api/extract", many_values, 422),
        ("/api/extract", many_values.decode().encode("utf-16"), 422),
        ("/api/extract", json.dumps({"html": ["secret" * 500_000]}).encode(), 422),
        ("/api/extract", json.dumps({"url": "secret" * 500_000}).encode(), 422),
        ("/api/sites", many_values, 413),
        ("/api/sites", json.dumps({"url": HOME, "key" * 9000: "secret"}).encode(), 422),
    ]
    for path, body, status in refusals:
        answer = api.ask("POST", path, body)
        assert answer.status == status
        assert len(answer.body) < 300
        assert b"secret" not in answer.body

    page_with_many_marks = story_page(story(0)) + '<!-- "[{,\\ ' * 20_000
    assert api.ask("POST", "/api/extract", {"html": page_with_many_marks}).json["title"] == story(0).title
