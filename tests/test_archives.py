import gzip
import json
import subprocess
import tracemalloc
import zlib
from dataclasses import replace
from pathlib import Path

import brotli
import pytest
from newsroom import JOB, story, story_page, text_page
from trials import COMMAND, audit

from newsloom import InputError
from newsloom.bulk.pool import Pool
from newsloom.bulk.storing import archive_of, store_archive
from newsloom.bulk.warc import captures_in
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.store import Store
from newsloom.store.search import sqlite_index

ARTICLES = [story(number) for number in range(30)]
HOME = "http://courier.example"
BODIES = {HOME + each.path: "\n\n".join(each.paragraphs) for each in ARTICLES}


def record(path, body, head="200 OK\r\nContent-Type: text/html", kind="response", more=""):
    block = f"HTTP/1.1 {head}\r\n\r\n".encode() + (body.encode() if isinstance(body, str) else body)
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-07-01T10:00:00Z\r\nWARC-Target-URI: {HOME}{path}\r\n{more}"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return header.encode() + block + b"\r\n\r\n"


RECORDS = [record(each.path, story_page(each)) for each in ARTICLES]
ZIPPED = [gzip.compress(each, mtime=0) for each in RECORDS]


def read(command, data, *options):
    Path("news.warc").write_bytes(data)
    done = command("extract", "news.warc", *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.splitlines()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "data", [b"".join(RECORDS), b"".join(ZIPPED), gzip.compress(b"".join(RECORDS))], ids=["plain", "gzip", "whole"]
)
def test_every_page_in_order(command, data, jobs):
    found, messages = read(command, data, "--jobs", jobs)

    assert ([(each["url"], each["body"]) for each in found], messages) == (list(BODIES.items()), [])
    assert found[0]["fetched_at"] == "2024-07-01T10:00:00+00:00"


def test_encodings_are_undone_and_other_records_passed_over(command):
    page, html = story_page(ARTICLES[0]).encode(), "200 OK\r\nContent-Type: text/html\r\n"
    packed = gzip.compress(page)
    records = [
        record("/a", "x", kind="request"),
        record("/b", page, "404 Not Found"),
        record("/c.png", b"\x89PNG", "200 OK\r\nContent-Type: image/png"),
        record(
            "/zipped",
            b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed),
            f"{html}Content-Encoding: gzip\r\nTransfer-Encoding: chunked",
        ),
        record("/said-to-be", page, f"{html}Content-Encoding: gzip\r\nTransfer-Encoding: chunked"),
        record("/truncated", page, more="WARC-Truncated: length\r\n"),
    ]
    found, messages = read(command, b"".join(records))

    assert [(each["title"], each["incomplete"]) for each in found] == [(ARTICLES[0].title, n == 2) for n in range(3)]
    assert messages == []


@pytest.mark.parametrize("records", [RECORDS, ZIPPED], ids=["plain", "gzip"])
@pytest.mark.parametrize("place", [0, 5, 29])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-300], lambda data: b"\0" * 40 + data[40:]], ids=["cut", "overwritten"]
)
def test_a_damaged_record_is_reported_and_passed_over(command, records, place, damage):
    found, messages = read(command, b"".join([*records[:place], damage(records[place]), *records[place + 1 :]]))

    assert {each["url"]: each["body"] for each in found} == {
        u: b for u, b in BODIES.items() if u != HOME + ARTICLES[place].path
    }
    assert [("damaged" in line) for line in messages] == [True]


def test_output_resumes(command):
    Path("news.warc").write_bytes(b"".join(ZIPPED * 10))
    with subprocess.Popen(
        [*COMMAND, "extract", "news.warc", "--resume", "done.json"], stdout=subprocess.PIPE
    ) as process:
        first = [process.stdout.readline() for _ in range(60)]
        process.kill()
        first += process.stdout
    rest = command("extract", "news.warc", "--resume", "done.json", "--jobs", 2).stdout.splitlines()

    assert len(first) < 300
    assert 300 <= len(first) + len(rest) <= 350
    assert [json.loads(line)["url"] for line in rest] == (list(BODIES) * 10)[-len(rest) :]
    assert command("extract", "news.warc", "--resume", "done.json").stdout == ""


def test_into_the_store_once(command, db):
    data = b"".join([*ZIPPED, ZIPPED[0], gzip.compress(record("/job", text_page("Sales manager", JOB)))])

    assert read(command, data, "--db", db, "--jobs", 2) == ([], ["news.warc: 30 new, 1 known, 1 dropped, 0 damaged"])
    assert read(command, data, "--db", db) == ([], ["news.warc: read already"])
    assert not any(audit(db, BODIES).values())


def test_a_page_that_the_database_refuses_does_not_stop_the_archive(monkeypatch):
    monkeypatch.setattr(sqlite_index, "_SLOTS_A_DAY", 2)
    same_day = replace(ARTICLES[1], day=ARTICLES[0].day)
    Path("news.warc").write_bytes(RECORDS[0] + record(same_day.path, story_page(same_day)) + RECORDS[2])
    reported = []
    with Store("news.db", create=True) as store:
        counts = store_archive(store, archive_of(store, Path("news.warc")), Pool(1), reported.append)

    assert counts == {"new": 2, "damaged": 1}
    assert same_day.path in reported[0]


def test_queued_for_the_workers(command, db):
    assert read(command, b"".join(ZIPPED), "--db", db, "--queue") == ([], ["news.warc: queued"])
    assert command("worker", "--once", "--db", db).returncode == 0
    assert not any(audit(db, BODIES).values())


def test_the_db_setting_does_not_turn_the_output_away(command, monkeypatch):
    monkeypatch.setenv("NEWSLOOM_DB", "news.db")
    Path("newsloom.toml").write_text('db = "news.db"')
    assert len(read(command, ZIPPED[0])[0]) == 1


COMPRESSORS = {
    "gzip": gzip.compress,
    "x-gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "gzip, gzip": lambda data: gzip.compress(gzip.compress(data)),
}


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_content_encoding_is_undone_only_up_to_the_limit(encoding):
    head = f"200 OK\r\nContent-Encoding: {encoding}"
    bodies = [b"<p>Short", bytes(5 * MAX_PAGE_BYTES)]
    Path("news.warc").write_bytes(b"".join(record("/a", COMPRESSORS[encoding](body), head) for body in bodies))
    short, bomb = captures_in(Path("news.warc"))

    tracemalloc.start()
    with pytest.raises(InputError, match="larger than the limit"):
        bomb.html()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert short.html() == bodies[0]
    assert peak < 3 * MAX_PAGE_BYTES


def test_a_response_behind_interim_ones_is_read():
    head = "100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK"
    Path("news.warc").write_bytes(record("/a", "<p>Page", head))

    assert [capture.html() for capture in captures_in(Path("news.warc"))] == [b"<p>Page"]


def arc_record(url, block):
    return f"{url} 192.0.2.1 20040701100000 text/html {len(block)}\n".encode() + block + b"\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_arc_file_is_read_page_by_page(command, pack):
    records = [arc_record("filedesc://news.arc", b"1 0 Courier\nURL IP-address Archive-date Content-type Length\n")]
    records.append(arc_record(f"{HOME}/gone", b"HTTP/1.0 404 Not Found\n\n<p>Gone"))
    records += [arc_record(HOME + each.path, b"HTTP/1.0 200 OK\n\n" + story_page(each).encode()) for each in ARTICLES]
    found, messages = read(command, b"".join(map(pack, records))[:-300])

    assert [(each["url"], each["body"]) for each in found] == list(BODIES.items())[:-1]
    assert found[0]["fetched_at"] == "2004-07-01T10:00:00+00:00"
    assert ["damaged" in line for line in messages] == [True]
