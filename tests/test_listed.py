import json
import signal
import subprocess
import threading
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from newsroom import JOB, frame, paged_story, story, story_page, text_page, whole_site
from trials import running

import newsloom
from newsloom import clock
from newsloom.crawl.options import CrawlOptions
from newsloom.listed.enlisting import enlist_for_run, enlist_for_workers
from newsloom.listed.outcomes import Status
from newsloom.listed.plan import Line, Plan
from newsloom.store import Store
from newsloom.store.url_records import State

HOME = "http://courier.example/"


def publish(server, hosts, each):
    """Gives the stories by URL, a host's one after another."""
    stories = {}
    for number in range(hosts * each):
        stories[f"http://paper{number // each}.example{story(number).path}"] = story(number)
    server.pages |= {url: story_page(each) for url, each in stories.items()}
    return stories


def fetch(urls, db=None, **options):
    outcomes = []
    articles = list(newsloom.fetch_articles(urls, db, on_outcome=outcomes.append, **{"delay": 0} | options))
    return articles, sorted(outcomes, key=lambda outcome: outcome.line)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def write_list(urls):
    Path("urls.txt").write_text("".join(f"{url}\n" for url in urls))


def records_in(text):
    return [json.loads(line) for line in text.splitlines()]


def story_requests(server):
    return Counter(request.target for request in server.requests if request.path != "/robots.txt")


@pytest.fixture(params=["no store", "sqlite", "postgresql"])
def any_db(request):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return "news.db" if request.param == "sqlite" else None


def test_every_line_has_one_outcome(proxy, any_db):
    [url] = publish(proxy, 1, 1)
    proxy.pages |= paged_story(story(9)) | {
        "/robots.txt": "User-agent: *\nDisallow: /private/",
        "/refused": (403, {}, ""),
        "/jobs/sales": text_page("Sales manager", JOB),
        "/report.pdf": b"%PDF-1.7 and so on",
        "http://short.example/x": (301, {"Location": f"http://ledger.example{story(5).path}"}, ""),
        story(5).path: story_page(story(5)),
    }
    expected = {
        url: "new",
        f"{url}?utm_source=mail": "repeated",
        HOME + story(9).path[1:]: "new",
        "http://short.example/x": "new",
        f"{HOME}missing": "gone",
        f"{HOME}private/1": "forbidden",
        f"{HOME}refused": "failed",
        f"{HOME}jobs/sales": "not news",
        f"{HOME}report.pdf": "not news",
        "ftp://reader:secret@courier.example/": "invalid",
        None: "invalid",
    }

    articles, outcomes = fetch(expected, any_db)

    assert [(each.line, each.status) for each in outcomes] == list(enumerate(expected.values(), 1))
    assert all(each.reason for each in outcomes if each.status != "new")
    assert "secret" not in str(outcomes)
    by_title = {article.title: article for article in articles}
    assert story(9).paragraphs[-1] in by_title[story(9).title].body
    assert by_title[story(5).title].site == "ledger.example"
    # A store keeps a page that is no news. Without one, the user gets it.
    assert ("Sales manager" in by_title) == (any_db is None)
    if any_db:
        assert outcomes[6].next_attempt > clock.now()
        with Store(any_db) as store:
            assert store.count_articles("ledger.example") == 1


def test_hosts_go_side_by_side_and_each_politely(proxy):
    stories = publish(proxy, 6, 3)

    articles, _ = fetch(stories, delay=0.2)

    assert {article.url for article in articles} == set(stories)
    hosts = [request.host for request in proxy.requests]
    assert len(set(hosts[:6])) == 6
    for host in set(hosts):
        requests = [request for request in proxy.requests if request.host == host]
        assert [request.path for request in requests].count("/robots.txt") == 1
        assert all(later.time - earlier.time >= 0.2 for earlier, later in pairwise(requests))


def test_one_text_at_many_urls_is_never_given_as_an_article(proxy, any_db):
    markup = f"<article><h1>{story(0).title}</h1>{''.join(f'<p>{text}</p>' for text in story(0).paragraphs)}</article>"
    wall = frame(story(0).title, markup)
    assert newsloom.extract(wall).kind == "news"
    urls = [HOME + story(number).path[1:] for number in range(1, 6)]
    proxy.pages = dict.fromkeys(urls, wall)

    articles, outcomes = fetch(urls, any_db)

    assert (articles, statuses(outcomes)) == ([], ["failed"] * 5)


def test_a_host_that_refuses_is_spared_and_the_next_run_fetches_the_rest(proxy, db):
    stories = publish(proxy, 1, 20)
    pages = proxy.pages
    proxy.pages = dict.fromkeys(stories, (403, {}, ""))
    _, outcomes = fetch(stories, db)

    assert Counter(statuses(outcomes)) == {"failed": 8, "waiting": 12}
    assert story_requests(proxy).total() == 8

    proxy.pages = pages
    assert statuses(fetch(stories, db)[1]) == ["new"] * 20
    proxy.requests.clear()
    assert statuses(fetch(stories, db)[1]) == ["known"] * 20
    assert proxy.requests == []


def test_dead_links_that_lead_home_do_not_stop_a_host(proxy):
    [url] = publish(proxy, 1, 1)
    dead = [f"http://paper0.example/old/{number}" for number in range(12)]
    proxy.pages |= dict.fromkeys(dead, (302, {"Location": "/"}, "")) | {"/": whole_site()[0]["/"]}

    assert statuses(fetch([*dead[:10], url, *dead[10:]])[1]) == ["failed"] * 10 + ["new"] + ["failed"] * 2


def test_a_list_and_a_crawl_share_their_urls(proxy):
    proxy.pages, stories = whole_site()
    urls = [HOME + each.path[1:] for each in stories]
    _, outcomes = fetch([HOME, f"{HOME}local/", urls[0]], "news.db")
    assert statuses(outcomes) == ["not news", "not news", "new"]
    assert story_requests(proxy).total() == 3

    assert len(list(newsloom.collect(HOME, "news.db", delay=0))) == len(stories) - 1

    assert len(list(newsloom.collect(HOME, "other.db", delay=0, limit=2))) == 2
    assert Counter(statuses(fetch(urls, "other.db")[1])) == {"known": 2, "new": len(stories) - 2}


def test_a_listed_page_cannot_lead_to_a_private_host_of_another_line(server):
    path = story(0).path
    server.pages = {path: story_page(story(0)), "/away": (302, {"Location": server.url + "/inside"}, "")}

    _, outcomes = fetch([server.url + path, f"http://localhost:{server.server_port}/away"])

    assert statuses(outcomes) == ["new", "failed"]
    assert "/inside" not in server.paths


def test_a_single_address_is_not_taken_letter_by_letter():
    with pytest.raises(newsloom.InputError, match="fetch_article"):
        newsloom.fetch_articles(HOME)


def test_the_command_reads_an_export_and_names_each_line_that_gave_nothing(proxy, command):
    first, second = publish(proxy, 2, 1)
    rows = ["id,title,url", f'1,"A, B",{first}', "2,No link,", f"3,Gone,{HOME}missing", f"4,C,{second}"]

    done = command("fetch", "-", "--delay", 0, stdin="\r\n".join(rows).encode("utf-8-sig"))

    assert done.returncode == 0
    assert {(each["line"], each["listed_url"]) for each in records_in(done.stdout)} == {(2, first), (5, second)}
    assert "line 3: invalid" in done.stderr
    assert f"line 4: {HOME}missing: gone" in done.stderr
    assert "4 of 4 addresses: 2 new, 1 gone, 1 invalid" in done.stderr


@pytest.mark.parametrize("output", [("--resume", "done.txt"), ("--db", "news.db")], ids=lambda each: each[0])
def test_a_stopped_run_goes_on_where_it_was(proxy, command, output):
    stories = publish(proxy, 2, 8)
    write_list(stories)
    arguments = ["fetch", "urls.txt", *output, "--report", "report.jsonl"]
    with running(proxy, *arguments, "--delay", 0.2, stdout=subprocess.PIPE, text=True) as process:
        while story_requests(proxy).total() < 6 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        written = process.stdout.read()
        assert process.wait() == 130

    written += command(*arguments, "--delay", 0).stdout

    counts = Counter(each["status"] for each in records_in(Path("report.jsonl").read_text()))
    assert set(counts) == {"new", "known"}
    assert counts.total() == 16
    assert story_requests(proxy).total() <= 16 + 2
    if output[0] == "--resume":
        assert sorted(each["url"] for each in records_in(written)) == sorted(stories)


@pytest.mark.parametrize("option", ["--resume", "--report", "--db"])
def test_the_list_is_never_written_over(command, option):
    write_list([HOME])

    assert command("fetch", "urls.txt", option, "urls.txt").returncode == 1
    assert Path("urls.txt").read_text() == f"{HOME}\n"


def test_pages_lists_a_failed_url_and_retry_fetches_it(proxy, command):
    [url] = publish(proxy, 1, 1)
    page = proxy.pages[url]
    proxy.pages[url] = (403, {}, "")
    fetch([url], "newsloom.db")
    [row] = records_in(command("pages").stdout)
    assert (row["url"], row["state"], row["named_by"]) == (url, "failed", "user")

    proxy.pages[url] = page

    assert "1 new" in command("retry", url, "--delay", 0).stderr


def test_a_worker_tries_a_failed_url_again_when_it_is_due(proxy, command, monkeypatch):
    [url] = publish(proxy, 1, 1)
    page = proxy.pages[url]
    proxy.pages[url] = (403, {}, "")
    an_hour_ago = clock.now() - timedelta(hours=1)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: an_hour_ago)
        fetch([url], "newsloom.db")
    proxy.pages[url] = page

    assert command("worker", "--once").returncode == 0

    with Store("newsloom.db") as store:
        assert [record.state for record in store.pages.all()] == [State.STORED]
        assert store.listed_hosts.get("paper0.example").due_at is None


def test_workers_share_a_queued_list(proxy, command, postgres):
    db = postgres.new_database()
    stories = publish(proxy, 10, 1)
    write_list(stories)
    assert "10 waiting" in command("fetch", "urls.txt", "--db", db, "--queue", "--delay", 0).stderr
    assert proxy.requests == []
    # Each worker takes eight hosts at once, so only both together get past this.
    all_are_asked = threading.Barrier(10, timeout=25)
    proxy.fault = lambda handler, body: "robots" not in handler.path and all_are_asked.wait() < 0

    arguments = ["worker", "--db", db, "--once", "--sites-at-once", 1]
    with running(proxy, *arguments) as first, running(proxy, *arguments) as second:
        assert (first.wait(60), second.wait(60)) == (0, 0)

    assert story_requests(proxy) == dict.fromkeys(stories, 1)
    with newsloom.open_store(db) as store:
        assert {article.url for article in store.articles()} == set(stories)


def test_the_api_queues_urls_and_keeps_to_public_hosts(server, serve):
    [url] = publish(server, 1, 1)
    client = serve()
    body = {"urls": [url, "not an address", f"{server.url}/inside"]}
    assert client.ask("POST", "/api/fetch", {"urls": ["\ud800"]}).status == 422

    def post():
        answer = client.ask("POST", "/api/fetch", body)
        assert answer.status == 202
        return answer.json["outcomes"]

    deadline = time.monotonic() + 30
    while any(each["status"] == "waiting" for each in post()) and time.monotonic() < deadline:
        time.sleep(0.1)

    outcomes = post()
    assert [each["status"] for each in outcomes] == ["known", "invalid", "failed"]
    assert client.get(f"/api/articles/{outcomes[0]['article_id']}").json["title"] == story(0).title
    assert "/inside" not in server.paths


@pytest.mark.parametrize(
    "data",
    [
        f"{HOME}a\n{HOME}b\n".encode(),
        f"title,url\nA,{HOME}a\n".encode("utf-16"),
        json.dumps({"url": HOME, "html": "<p>A</p>"}).encode(),
    ],
    ids=["text", "csv", "jsonl"],
)
def test_collect_and_extract_name_fetch_when_given_a_list(proxy, command, data):
    Path("urls.txt").write_bytes(data)

    for done in (command("collect", "urls.txt"), command("extract", "urls.txt"), command("extract", "-", stdin=data)):
        assert (done.returncode, done.stdout) == (1, "")
        assert "newsloom fetch" in done.stderr
    assert proxy.requests == []


@pytest.mark.parametrize("state", State)
def test_every_state_of_a_url_has_a_status(state):
    record = replace(Line(1, HOME).record(), state=state)

    assert newsloom.Outcome.of_record(1, record).status in set(Status)


def test_queuing_a_list_again_hastens_only_hosts_that_do_not_refuse_us(proxy):
    refused = [f"{HOME}story-{number}" for number in range(12)]
    proxy.pages = dict.fromkeys(refused, (403, {}, ""))
    fetch(refused, "news.db")
    left_by_a_stopped_run = ["http://ledger.example/story"]

    with Store("news.db") as store:
        enlist_for_run(store, Plan.of_urls(left_by_a_stopped_run), CrawlOptions(0))
        assert store.listed_hosts.due(10) == []
        enlist_for_workers(store, Plan.of_urls(refused + left_by_a_stopped_run), CrawlOptions(0))

        assert [each.host for each in store.listed_hosts.due(10)] == ["ledger.example"]


def test_a_worker_rechecks_the_article_behind_a_short_link(proxy, command, monkeypatch):
    fresh = replace(story(0), day=clock.now().date() - timedelta(1))
    proxy.pages = {"/x": (301, {"Location": HOME + fresh.path[1:]}, ""), fresh.path: story_page(fresh)}
    this_morning = clock.now() - timedelta(hours=7)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: this_morning)
        fetch(["http://short.example/x"], "newsloom.db")
    correction = "An earlier version of this story named the wrong street."
    proxy.pages[fresh.path] = story_page(replace(fresh, paragraphs=(*fresh.paragraphs, correction)))

    assert command("worker", "--once").returncode == 0

    with newsloom.open_store() as store:
        assert [correction in article.body for article in store.articles()] == [True]
