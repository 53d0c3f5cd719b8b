import base64
import email.policy
import hmac
import json
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from loopback import Handler, Server
from newsroom import list_page, story, story_page
from stock import article, put
from test_reprints import prose
from trials import running, wait_until

import newsloom
from newsloom import FetchError, InputError, add_alert, clock, deliver_alerts, list_alerts, send_test_alert
from newsloom.maintenance.alerts import delivery
from newsloom.store import Store
from newsloom.store.copying import copy_store
from newsloom.urls import url_key

PATH = "/hook/s3cret-s3cret-s3cret"
MARKUP = 'Bridge <!channel> <at user_id="all">all</at> [here](http://x.example) & =?utf-8?q?a=0D=0ABcc:_x@x.example?='


class Receiving(Handler):
    def do_POST(self):  # noqa: N802
        body = self.rfile.read(int(self.headers["Content-Length"]))
        post = SimpleNamespace(path=self.path, headers=self.headers, body=body, json=json.loads(body))
        self.server.posts.append(post)
        self.answer(*self.server.reply(post))


@pytest.fixture
def server(monkeypatch):
    """The loopback site, which also takes posts."""
    monkeypatch.setattr(delivery, "_SECONDS_BETWEEN", {})
    with Server() as running_server:
        running_server.RequestHandlerClass = Receiving
        running_server.posts = []
        running_server.reply = lambda post: (200, {}, b'{"code": 0, "errcode": 0}')
        running_server.hook = running_server.url + PATH
        yield running_server


def fresh(number, title="The bridge reopens", hours_old=1, **fields):
    published = (clock.now() - timedelta(hours=hours_old)).isoformat(timespec="seconds")
    return article(number, title, prose(number, 1)[0], **{"published": published} | fields)


def numbers(server):
    return [int(post.json["article"]["url"].rpartition("/")[2]) for post in server.posts]


def test_each_new_and_recent_match_is_told_once(db, server):
    put(db, [fresh(0)])
    add_alert("bridge -toll", db, webhook=server.hook, site="courier.example")
    developing = fresh(6, "A crossing")
    others = [fresh(2, "The bridge toll"), fresh(3, hours_old=49), fresh(4, published=None), fresh(5, site="b.example")]
    put(db, [fresh(1), *others, developing, fresh(7, hours_old=47)])
    with ThreadPoolExecutor() as pool:
        list(pool.map(deliver_alerts, [db] * 3))
    assert numbers(server) == [1, 7]

    with Store(db) as store:
        for each in (fresh(0), fresh(1), developing):
            store.replace_reading(store.pages.get(url_key(each.url)), replace(each, title="The bridge is open"))
    deliver_alerts(db)
    assert numbers(server) == [1, 7, 6]
    copy_store(db, "copy.db")
    deliver_alerts("copy.db")
    assert [(each.sent, each.waiting) for each in list_alerts("copy.db")] == [(3, 0)]
    assert b"s3cret" not in Path("copy.db").read_bytes()


def test_an_original_that_comes_after_its_copy_is_not_told_again(server):
    add_alert("", "news.db", webhook=server.hook, originals=True)
    wire = fresh(1).with_blocks(article(0, "", "\n\n".join(prose(0, 4))).blocks)
    for each in (wire, replace(fresh(2, hours_old=5, site="agency.example"), blocks=wire.blocks)):
        put("news.db", [each])
        deliver_alerts("news.db")
    assert numbers(server) == [1]


def test_a_receiver_that_is_down_gets_everything_later(db, server):
    add_alert("bridge", db, webhook=server.hook)
    put(db, [fresh(1), fresh(2)])
    server.reply = lambda post: (503, {}, b"")
    deliver_alerts(db)
    [alert] = list_alerts(db)
    assert (alert.waiting, str(alert.problem), len(server.posts)) == (2, "127.0.0.1 answered 503", 1)
    server.reply = lambda post: (204, {}, b"")
    deliver_alerts(db)
    assert numbers(server) == [1, 2, 1]
    assert server.posts[0].json["id"] == server.posts[2].json["id"] != server.posts[1].json["id"]
    assert [(each.sent, each.waiting, each.problem) for each in list_alerts(db)] == [(2, 0, None)]


def test_a_refused_message_holds_up_no_other(server):
    add_alert("bridge", "news.db", webhook=server.hook)
    put("news.db", [fresh(1), fresh(2)])
    server.reply = lambda post: (413 if post.json["article"]["id"] == 1 else 200, {}, b"")
    deliver_alerts("news.db")
    assert numbers(server) == [1, 2]
    assert list_alerts("news.db")[0].waiting == 1


def test_a_worker_that_is_killed_while_it_sends_repeats_only_that_message(db, server):
    add_alert("bridge", db, webhook=server.hook)
    put(db, [fresh(1), fresh(2), fresh(3)])
    killed = threading.Event()

    def stall_at_the_second(post):
        if len(server.posts) == 2:
            killed.wait(30)
        return 200, {}, b""

    server.reply = stall_at_the_second
    with running(server, "worker", "--db", db, stderr=subprocess.DEVNULL):
        wait_until(lambda: len(server.posts) == 2)
    killed.set()
    deliver_alerts(db)
    assert numbers(server) == [1, 2, 2, 3]
    assert server.posts[1].json["id"] == server.posts[2].json["id"]


@pytest.mark.parametrize("way", ["collect", "fetch"])
def test_collect_and_fetch_send_their_matches(proxy, way):
    stories = [replace(story(number), day=clock.now().date()) for number in range(3)]
    proxy.pages = {"/": list_page("News", stories)} | {
        "/" + each.path.lstrip("/"): story_page(each) for each in stories
    }
    add_alert(f'"{stories[0].title}"', "news.db", webhook=proxy.hook)
    if way == "collect":
        articles = newsloom.collect("http://courier.example/", "news.db", delay=0)
    else:
        articles = newsloom.fetch_articles(
            [f"http://courier.example{each.path}" for each in stories], "news.db", delay=0
        )
    assert len(list(articles)) == 3
    assert [post.json["article"]["title"] for post in proxy.posts] == [stories[0].title]


def sent_as(server, format, secret=None):
    add_alert("bridge", "news.db", webhook=f"{server.hook}?access_token=t", format=format, secret=secret)
    put("news.db", [fresh(1, MARKUP)])
    deliver_alerts("news.db")
    assert list_alerts("news.db")[0].sent == 1
    [post] = server.posts
    return post


def signature(key, text):
    return base64.b64encode(hmac.digest(key, text, "sha256")).decode()


def test_json_is_signed_as_standard_webhooks_are(server):
    post = sent_as(server, None, "whsec_" + base64.b64encode(b"the key").decode())
    signed = f"{post.json['id']}.{post.headers['webhook-timestamp']}.".encode() + post.body
    assert post.headers["webhook-signature"] == "v1," + signature(b"the key", signed)
    assert (post.headers["webhook-id"], post.json["article"]["title"]) == (post.json["id"], MARKUP)


def test_slack_gets_escaped_text(server):
    post = sent_as(server, "slack")
    assert post.json["text"].startswith("Bridge &lt;!channel&gt;")
    assert "<" not in post.json["text"]
    assert "\nhttp://courier.example/1\n" in post.json["text"]
    assert post.json["mrkdwn"] is False


def test_feishu_gets_signed_text_without_tags(server):
    sent = sent_as(server, "feishu", "key").json
    assert sent["sign"] == signature(f"{sent['timestamp']}\nkey".encode(), b"")
    assert abs(int(sent["timestamp"]) - clock.now().timestamp()) < 600
    assert (sent["msg_type"], "<" in sent["content"]["text"], "](" in sent["content"]["text"]) == ("text", False, False)


def test_dingtalk_gets_text_at_a_signed_url(server):
    post = sent_as(server, "dingtalk", "SECkey")
    query = {name: value for name, [value] in parse_qs(urlsplit(post.path).query).items()}
    assert query["sign"] == signature(b"SECkey", f"{query['timestamp']}\nSECkey".encode())
    assert (query["access_token"], len(query["timestamp"])) == ("t", 13)
    assert (post.json["msgtype"], post.json["at"]) == ("text", {"isAtAll": False})
    assert post.json["text"]["content"].startswith(MARKUP)


@pytest.mark.parametrize(
    ("format", "status", "body", "cause"),
    [
        ("slack", 410, "channel_is_archived", "answered 410 channel_is_archived"),
        ("feishu", 200, f'{{"code": 19001, "msg": "invalid {PATH}"}}', "answered 19001 invalid"),
        ("feishu", 200, "<html>", "127.0.0.1"),
        ("dingtalk", 200, '{"errcode": 310000, "errmsg": "sign not match"}', "answered 310000 sign not match"),
        ("json", 404, f"Cannot POST {PATH}", "answered 404"),
        ("json", 307, "", "answered 307"),
    ],
)
def test_a_refusal_is_named_without_the_url(server, format, status, body, cause):
    server.reply = lambda post: (status, {"Location": server.hook}, body.encode())
    alert = add_alert("bridge", "news.db", webhook=server.hook, format=format)
    with pytest.raises(FetchError, match=cause) as raised:
        send_test_alert(alert.id, "news.db")
    assert "s3cret" not in str(raised.value)
    assert len(server.posts) == 1


def test_a_machine_without_the_key_leaves_the_messages_waiting(server, monkeypatch):
    monkeypatch.setenv("NEWSLOOM_SECRET_KEY", "the key of one machine")
    add_alert("bridge", "news.db", webhook=server.hook)
    put("news.db", [fresh(1)])
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("NEWSLOOM_SECRET_KEY", "the key of another machine")
        deliver_alerts("news.db")
    assert "NEWSLOOM_SECRET_KEY" in str(list_alerts("news.db")[0].problem)
    deliver_alerts("news.db")
    assert numbers(server) == [1]


@contextmanager
def mail_server(port, inbox):
    class Keeper:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            inbox.append(envelope)
            return "250 OK"

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me@a.example", b"p/w"), handled=False)

    options = {"authenticator": check, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(Keeper(), "127.0.0.1", port, **options)
    controller.start()
    try:
        yield
    finally:
        controller.stop()


def test_mail_waits_for_its_server_and_a_headline_adds_no_header(monkeypatch):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        monkeypatch.setenv("NEWSLOOM_SMTP", f"smtp://me%40a.example:p%2Fw@127.0.0.1:{port}")
        alert = add_alert("bridge", "news.db", mail=" desk@b.example ")
        put("news.db", [fresh(1, f"{MARKUP}\r\nBcc: y@x.example " + "大桥" * 40)])
        deliver_alerts("news.db")
    assert "cannot connect" in str(list_alerts("news.db")[0].problem)
    inbox = []
    with mail_server(port, inbox):
        deliver_alerts("news.db")
        monkeypatch.setenv("NEWSLOOM_SMTP", f"smtp://me%40a.example:wrong@127.0.0.1:{port}")
        with pytest.raises(FetchError, match="answered 535"):
            send_test_alert(alert.id, "news.db")
    [envelope] = inbox
    message = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.mail_from, envelope.rcpt_tos, message["Bcc"]) == ("me@a.example", ["desk@b.example"], None)
    assert message["Subject"] == f"{MARKUP} Bcc: y@x.example " + "大桥" * 40
    assert message["Message-ID"] == f"<{alert.key}-1@newsloom>"
    assert "http://courier.example/1" in message.get_content()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either a webhook or a mail address"),
        ({"mail": "desk@b.example"}, "set NEWSLOOM_SMTP"),
        ({"mail": "desk@b.example\nBcc: x@x.example"}, "not a mail address"),
        ({"webhook": "file:///s3cret"}, "not a web address"),
        ({"webhook": "https://hooks.example/", "format": "mail"}, "format is one of"),
        ({"webhook": "https://hooks.slack.com/services/x", "secret": "x"}, "take no secret"),
        ({"webhook": "https://hooks.example/", "since": "soon"}, "soon"),
    ],
)
def test_a_bad_alert_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        add_alert("bridge", "news.db", **options)
    assert list_alerts("news.db") == []


def test_the_commands(server, command):
    def alerts(*arguments):
        done = command("alerts", *arguments, "--db", "news.db")
        assert "s3cret" not in done.stdout + done.stderr
        return done

    assert json.loads(alerts("add", "大桥", "--language", "zh", "--webhook", server.hook).stdout)["id"] == 1
    assert alerts("test", 1).returncode == 0
    assert server.posts[0].json["test"] is True
    assert json.loads(alerts("list").stdout)["filters"] == {"language": "zh"}
    assert alerts("remove", 1).returncode == 0
    assert "there is no alert 1" in alerts("test", 1).stderr
    assert add_alert("", "news.db", webhook=server.hook).id == 2


def test_the_api_guards_private_addresses_and_the_server_delivers(server, serve):
    client = serve("--db", "news.db")
    refused = client.ask("POST", "/api/alerts", {"words": "bridge", "webhook": server.hook})
    assert (refused.status, "private address" in refused.json["detail"]) == (400, True)
    # The loopback server, as the proxy, answers for this name.
    made = client.ask("POST", "/api/alerts", {"words": "bridge", "webhook": f"http://hooks.example{PATH}"})
    assert (made.status, made.json["receiver"]) == (201, "hooks.example")
    assert client.ask("POST", "/api/alerts/1/test").status == 204
    put("news.db", [fresh(1)])
    wait_until(lambda: client.get("/api/alerts/1").json["sent"] == 1)
    assert [post.json["test"] for post in server.posts] == [True, False]
    assert b"s3cret" not in client.get("/api/alerts").body
    assert client.ask("DELETE", "/api/alerts/1").status == 204
    assert client.get("/api/alerts/1").status == 404


def test_the_guard_also_holds_when_a_message_is_sent(server):
    alert = add_alert("bridge", "news.db", webhook=server.hook)
    with Store("news.db") as store:
        store.alerts.change(alert.id, may_be_private=False)
    with pytest.raises(FetchError, match="private address"):
        send_test_alert(alert.id, "news.db")
    assert server.posts == []
