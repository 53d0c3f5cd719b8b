"""The API's description is complete and true, and any body gets an answer that names its fault."""

import gzip
import json
from urllib.parse import urlencode

import pytest
from newsroom import list_page, story, story_page
from trials import publish

import newsloom

server_package = pytest.importorskip("newsloom.server")
HOME = "http://courier.example"
CHINESE = (
    "<title>河桥重新开放</title><h1>河桥重新开放</h1><p>"
    + "市政府星期一宣布，河上的人行桥已经修好，重新向市民开放。" * 8
)
STORIES = [story(number) for number in range(8)]


def upload(content, **fields):
    parts = [f'name="{name}"\r\n\r\n{value}'.encode() for name, value in fields.items()]
    parts.append(b'name="file"; filename="page.html"\r\nContent-Type: text/html\r\n\r\n' + content)
    body = b"".join(b"--cut\r\nContent-Disposition: form-data; " + part + b"\r\n" for part in parts) + b"--cut--\r\n"
    return body, "multipart/form-data; boundary=cut"


def test_every_route_is_typed_and_answers_as_it_says(serve, proxy):
    publish(proxy, "courier.example", range(52))
    assert len(list(newsloom.collect(HOME, "newsloom.db", delay=0))) == 52
    api = serve("--no-worker")
    assert api.ask("POST", "/api/alerts", {"words": "bridge", "webhook": "http://hooks.example/a"}).status == 201
    assert api.ask("POST", "/api/sites", {"url": HOME}).status == 201
    description = api.get("/openapi.json").json
    operations = {(method, path): each for path, both in description["paths"].items() for method, each in both.items()}
    bodies = {
        "/api/extract": {"html": story_page(story(0), after='<img src="/a.jpg" width=900>'), "url": HOME + "/a"},
        "/api/links": {"url": HOME},
        "/api/fetch": {"urls": [HOME + story(0).path, HOME + "/new", "two words"]},
        "/api/templates/{site}": {"pinned": True},
        "/api/templates/{site}/correct": {"corrections": {"title": ["span.author"], "source": None}},
        "/api/templates/{site}/rollback": {"to": 1},
    }
    models = {name: value for name, value in models_in_api() if name in description["components"]["schemas"]}

    assert len({each["operationId"] for each in operations.values()}) == len(operations)
    for (method, path), operation in operations.items():
        status, success = next(iter(operation["responses"].items()))
        schemas = [each["schema"] for each in success.get("content", {}).values()]
        assert status == "204" or (schemas and all(schemas)), path
        if not (schemas and "$ref" in schemas[0] and (method == "get" or path in bodies)):
            continue
        target = path.format(site="courier.example", article_id=1, alert_id=1)
        query = {"url": HOME + story(0).path} if path == "/api/reprints" else {}
        answer = api.ask(method.upper(), target, None if method == "get" else bodies[path], **query)
        assert answer.status == int(status), path
        model = models[schemas[0]["$ref"].rpartition("/")[2]]
        model.model_validate_json(answer.body, strict=True, extra="forbid")

    unstorable = {"corrections": {"leave_out_text": ["\ud800"]}}
    assert api.ask("POST", "/api/templates/courier.example/correct", unstorable).status == 422
    history = api.get("/api/templates/courier.example").json
    assert [each["change"] for each in history["events"]][-3:] == ["pinned", "rolled back", "corrected"]
    assert history["versions"][-1]["pinned"]
    assert history["versions"][-1]["template"]["corrections"] == {"title": ["span.author"], "source": None}


def models_in_api():
    for module in vars(server_package.api).values():
        yield from getattr(module, "__dict__", {}).items()


def test_a_page_gives_the_same_article_however_it_is_sent(serve):
    api, url = serve("--no-worker"), f"{HOME}/news/1.html"
    as_json = json.dumps({"html": CHINESE}, ensure_ascii=False)
    sent = [
        (CHINESE.encode("gbk"), "text/html; charset=gbk"),
        (CHINESE.encode("gbk"), "application/octet-stream"),
        (CHINESE.encode("utf-16"), "text/html"),
        (CHINESE.encode(), "application/x-www-form-urlencoded"),
        (urlencode({"html": CHINESE}).encode(), "application/x-www-form-urlencoded"),
        (as_json.encode(), "application/x-www-form-urlencoded"),
        (as_json.encode("gbk"), "application/json"),
        (as_json.encode("utf-8-sig"), "application/json"),
        upload(CHINESE.encode("gbk")),
        upload(CHINESE.encode("gbk"), url=url),
    ]
    expected = newsloom.extract(CHINESE, url).to_dict()

    assert expected["title"] == "河桥重新开放"
    for body, content_type in sent:
        assert api.ask("POST", "/api/extract", body, {"Content-Type": content_type}, url=url).json == expected

    refused = [
        (b"%PDF-1.7 \xe2\xe3", "application/pdf", 400, "PDF"),
        (*upload(b"%PDF-1.7"), 400, "PDF"),
        (gzip.compress(b"<p>a"), "text/html", 400, "gzip"),
        (b"", "text/html", 400, "empty"),
        (b"%PDF-1.7 \xe2\xe3", "application/json", 422, "not valid JSON"),
        (b'{"html": NaN}', "application/json", 422, "valid string"),
        (b'{"html": ' + b"9" * 5000 + b"}", "application/json", 422, "too long a number"),
        (b"[" * 5000, "application/json", 422, "nested too deeply"),
        (b"--", "multipart/form-data", 400, "boundary"),
        (b"no parts", "multipart/form-data; boundary=cut", 400, "multipart"),
        (b'{"url": "\\ud800"}', "application/json", 422, "string"),
    ]
    for path in ("/api/extract", "/api/links"):
        for body, content_type, status, cause in refused:
            answer = api.ask("POST", path, body, {"Content-Type": content_type}, url=url)
            assert (answer.status, cause in str(answer.json["detail"])) == (status, True), answer.json


def test_links_of_a_given_or_a_fetched_page(serve, server):
    api, page = serve("--no-worker"), list_page("Latest news", STORIES, "/page/2/")
    server.pages["/"] = page
    expected = {
        "articles": [HOME + each.path for each in STORIES],
        "sections": [f"{HOME}/local/", f"{HOME}/business/"],
        "next_page": f"{HOME}/page/2/",
    }

    assert api.ask("POST", "/api/links", {"html": page, "url": HOME}).json == expected
    assert api.ask("POST", "/api/links", {"url": "courier.example"}).json == expected
    assert api.ask("POST", "/api/links", {"html": page}).status == 400
