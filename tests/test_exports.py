import csv
import gzip
import io
import json
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fastwarc.warc import ArchiveIterator
from stock import HOSTILE, article, hostile, put

from newsloom.exports import exported, format_of
from newsloom.store import Store
from newsloom.store.search.query import Query

STOCK = [
    article(0, "梯田开始插秧", "第一段。\n\n第二段。", language="zh"),
    article(1, "Long", "word 😀 " * 9000),
    hostile(),
]


@pytest.fixture
def export(db, command):
    put(db, STOCK)

    def run(*arguments):
        done = command("export", *arguments, "--db", db)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_csv_opens_rightly_and_runs_nothing(export):
    export("--out", "news.csv")
    assert Path("news.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with Path("news.csv").open(encoding="utf-8-sig", newline="") as file:
        chinese, long, attack = csv.DictReader(file)

    assert chinese["day"] == STOCK[0].published[:10]
    assert (chinese["body"], chinese["body_is_cut"]) == ("第一段。\n\n第二段。", "FALSE")
    assert (len(long["body"].encode("utf-16-le")) // 2 <= 32767, long["body_is_cut"]) == (True, "TRUE")
    assert [attack[name] for name in ("title", "authors", "source", "section")] == [f"'{HOSTILE}"] * 4
    assert not [cell for cell in attack.values() if cell.startswith(("=", "+", "-", "@"))]


def test_parquet(export):
    parquet = pytest.importorskip("pyarrow.parquet")
    export("--out", "news.parquet")
    export("nothing", "--out", "none.parquet")
    rows = parquet.read_table("news.parquet").to_pylist()

    assert [(row["title"], row["body"], row["fetched_at"]) for row in rows] == [
        (a.title, a.body, a.fetched_at) for a in STOCK
    ]
    assert (rows[2]["authors"], rows[2]["images"][0]["caption"]) == ([HOSTILE], HOSTILE)
    assert rows[0]["day"] == STOCK[0].day
    assert parquet.read_table("none.parquet").num_rows == 0


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_name_in_gz_is_gzipped(export, format):
    export("--out", "plain", "--format", format)
    export("--out", f"News.{format.upper()}.gz")

    assert gzip.decompress(Path(f"News.{format.upper()}.gz").read_bytes()) == Path("plain").read_bytes()


def test_a_name_that_promises_another_format_is_refused(db, command):
    put(db, STOCK)
    done = command("export", "--out", "news.xlsx", "--db", db)

    assert (done.returncode, Path("news.xlsx").exists()) == (1, False)
    assert "name a .csv file" in done.stderr


def test_markdown(export):
    export("--format", "markdown", "--out", "folder")
    attack, _, chinese = (path.read_text("utf-8") for path in sorted(Path("folder").glob("courier.example/*.md")))

    assert "# 梯田开始插秧\n\n第一段。" in chinese
    assert json.loads(attack.split("\n")[1].removeprefix("title: ")) == HOSTILE
    assert "<script" not in attack.partition("```")[0].replace("\\<", "")


def test_warc_has_the_pages_as_stored_and_can_be_read_back(export, command):
    export("--out", "news.warc.gz")
    with Path("news.warc.gz").open("rb") as file:
        checked = [each.verify_block_digest() for each in ArchiveIterator(file, parse_http=False)]

    assert checked == [True] * 4
    read = [json.loads(line) for line in command("extract", "news.warc.gz").stdout.splitlines()]
    assert [(each["url"], each["fetched_at"]) for each in read] == [(a.url, a.fetched_at.isoformat()) for a in STOCK]


def test_atom(export):
    entries = ElementTree.fromstring(export("--format", "atom")).findall("{*}entry")

    assert [entry.findtext("{*}title") for entry in entries] == [each.title.replace("\x0b", "") for each in STOCK]
    assert "<script" not in entries[2].findtext("{*}content")
    assert entries[0].find("{*}published") is None


def test_a_cursor_gives_only_what_is_new(export, db):
    def new():
        return [json.loads(line)["title"] for line in export("--language", "zh", "--cursor", "last.json").splitlines()]

    assert (new(), new()) == (["梯田开始插秧"], [])
    put(db, [article(5, "大桥通车", "今天通车。", language="zh"), article(6, "Other", "In English.")])
    assert (new(), new()) == (["大桥通车"], [])


def test_a_cursor_waits_for_a_story_that_is_being_stored(postgres):
    put(db := postgres.new_database(), STOCK)
    with Store(db) as store:
        reader = threading.Thread(target=store.finder.last_id)
        with store.database.writing("another site"):
            reader.start()
            reader.join(0.3)
            assert reader.is_alive()
        reader.join()


@pytest.mark.parametrize(("name", "opening"), [("news.warc", b"WARC/"), ("news.warc.gz", b"\x1f\x8b")])
def test_a_warc_file_is_gzipped_only_if_its_name_says_so(name, opening):
    put("news.db", STOCK)
    with Store("news.db") as store:
        data = b"".join(exported(store.finder.stream(Query()), format_of(Path(name)), store, Path(name)))

    assert data.startswith(opening)
    assert len(list(ArchiveIterator(io.BytesIO(data)))) == 1 + len(STOCK)
