import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest
from stock import article, fetched, put

import newsloom
from newsloom.store import Store, StoredArticle
from newsloom.store.search.finder import Count
from newsloom.store.search.query import Query

STOCK = [
    article(0, "Bridge closed", "The old bridge is shut. Café owners fear a slow summer.", authors=("Nell Ashcombe",)),
    article(1, "Summer fair", f"{'Stalls and music. ' * 20}It is held by the old stone bridge.", source="Reuters"),
    article(2, "Council votes", "The bridge was the main business. COVID-19 rules end.", published=None),
    article(
        3,
        "梯田开始插秧",
        "记者从青岚县获悉，万亩梯田本周开始插秧。村中，国庆前收割。",
        language="zh",
        authors=("谭穗",),
    ),
    article(
        4, "新建大桥通车", "中国最长的山区大桥今天通车，iPhone 15拍下全程。", language="zh", site="qinglan.example"
    ),
]


@pytest.fixture
def find(db):
    put(db, STOCK)
    return lambda *words, **filters: [hit.id - 1 for hit in newsloom.search(" ".join(words), db, **filters)]


def test_words_and_phrases(find):
    expected = {
        "bridge": [0, 2, 1],
        "BRIDGE summer": [0, 1],
        '"old bridge"': [0],
        "“stone bridge”": [1],
        '"bridg"': [],
        "bridg*": [0, 2, 1],
        '"stone bri*"': [1],
        "title:bridge": [0],
        "bridge -title:bridges": [2, 1],
        'title:"summer fair"': [1],
        "owner": [0],
        '"owner"': [],
        "voting": [2],
        "大桥，-中国": [],
        "梯田,-中国": [3],
        "梯田OR大桥": [3, 4],
        "cafe": [0],
        "covid-19": [2],
        "fair OR votes": [1, 2],
        "bridge -summer": [2],
        '-bridge -"万亩梯田"': [4],
        "田": [3],
        "大桥": [4],
        "万亩梯田": [3],
        "中国": [4],
        "梯田，收割": [3],
        "ｉＰｈｏｎｅ 15拍": [4],
        '"closed the"': [],
        "bridge' OR 1=1; -- NEAR(\" * \\": [],
    }
    assert {words: find(words) for words in expected} == expected


def test_filters(find):
    assert find() == [0, 1, 3, 4, 2]
    assert find(site="https://www.qinglan.example/a") == [4]
    assert find("bridge", author="ashcombe") == [0]
    assert (find(author="谭穗"), find(source="reuters"), find(language="zh-CN")) == ([3], [1], [3, 4])
    assert find(since="2024-06-27", until="2024-06-29") == [1, 3]
    assert find("bridge", since="0001-01-01", until="9999-12-31") == [0, 1]


@pytest.mark.parametrize("words", ["?!", "x" * 501])
def test_what_is_no_search(words):
    with pytest.raises(newsloom.InputError):
        Query.typed(words)


def test_passages_show_the_match(db, find):
    [hit] = newsloom.search("stone bridge", db)
    [passage] = hit.passages

    assert passage.text.startswith("…")
    assert [passage.text[start:end] for start, end in passage.matches] == ["stone", "bridge"]
    assert "".join(text for text, _ in passage.pieces()) == passage.text


def test_a_correction_is_found_by_its_new_words_only(db, find):
    with Store(db) as store:
        entry, _ = store.article_at("courier.example/0")
        fixed = replace(article(0, "Tunnel closed", "The tunnel is shut."), published="2024-01-01")
        store.revisions.correct(entry, fixed, store.pages.documents(entry.key))

    assert (find("tunnel"), find("cafe"), find()) == ([0], [], [1, 3, 4, 0, 2])


def test_the_index_finds_just_what_reading_every_story_does(db):
    random = Random(0)

    def text(length):
        return "".join(random.choice(["one ", "two ", "six, ", "中", "国", "人", "。", "Ten"]) for _ in range(length))

    stock = [article(number, text(4), text(random.randint(5, 60)), site=f"s{number}.example") for number in range(120)]
    put(db, stock)
    with Store(db) as store:
        for words in (
            f'one "{text(random.randint(1, 4))}中" {random.choice(["", "OR ", "-"])}{text(1)}人' for _ in range(40)
        ):
            query, found, after = Query.typed(words), [], None
            while (page := store.finder.page(query, 7, after)).hits:
                found += [hit.article.url for hit in page.hits]
                if not (after := page.next):
                    break
            assert sorted(found) == sorted(each.url for each in stock if query.matches(each))
            assert sorted(found) == sorted(hit.article.url for hit in store.finder.stream(query))
            assert store.finder.count(query) == len(found)
        for words in ("one", "title:ten 中", "te* OR 人", "sixes", "title:国 OR title:two"):
            query = Query.typed(words, since="2024-05-01")
            assert 0 < store.finder.count(query) == sum(map(query.matches, stock))


def test_pages_follow_the_clock_within_a_day(db):
    hours = [5, 1, 9, 3, 7, 2]
    put(db, [article(n, f"Tide {n}", f"Level {n}", published=f"2024-03-05T0{hour}:00") for n, hour in enumerate(hours)])
    with Store(db) as store:
        first = store.finder.page(Query.typed("tide"), 2)
        rest = store.finder.page(Query.typed("tide"), 9, first.next)

    assert [hours[hit.id - 1] for hit in first.hits + rest.hits] == [9, 7, 5, 3, 2, 1]


def test_the_index_follows_several_changes_to_one_story_in_one_transaction(monkeypatch):
    monkeypatch.setattr("newsloom.store.grouped_writes._MAX_TRANSACTION_SECONDS", 60)
    first, second = (fetched(article(n, f"Tide {n}", "High water", published="2024-03-05")) for n in (1, 2))
    with Store("news.db", create=True) as store:
        assert len(store.add_first_articles([second, first])) == 2
        readings = [article(1, "Tide 1", body, published="2024-03-05") for body in ("Slack water", "Low water")]
        store.replace_readings([StoredArticle(first.record, each) for each in readings])

    with closing(sqlite3.connect("news.db")) as connection:
        count = "SELECT count(*) FROM search WHERE search MATCH ?"
        found = [connection.execute(count, [f"t{word}"]).fetchone()[0] for word in ("high", "slack", "low", "water")]
    assert found == [1, 0, 1, 2]


def test_a_full_day_is_refused_and_harms_no_other(monkeypatch):
    monkeypatch.setattr("newsloom.store.search.sqlite_index._SLOTS_A_DAY", 3)
    days = ["2024-03-06", "2024-03-05", "2024-03-05", "2024-03-05"]
    with pytest.raises(newsloom.StoreError, match="at most 2 stories of one day"):
        put("news.db", [article(n, f"Tide {n}", f"Level {n}", published=day) for n, day in enumerate(days)])
    assert [hit.id for hit in newsloom.search("tide", "news.db")] == [1, 3, 2]


def test_several_queries_are_asked_of_a_range_of_ids(db, find):
    queries = [Query.typed("bridge"), Query.typed("title:votes OR 梯田")]
    with Store(db) as store:
        found = [(hit.id, queries.index(hit.query)) for hit in store.finder.stream_each(queries, 1, 4)]

    assert found == [(2, 0), (3, 0), (3, 1), (4, 1)]


def test_the_http_api_takes_several_sites_and_counts(serve):
    put("news.db", [*STOCK, article(5, "Bridges of the fen", "A walk.", site="ledger.example")])
    api = serve("--db", "news.db", "--no-worker")
    sites = "site=ledger.example&site=qinglan.example"

    assert [each["id"] for each in json.loads(api.get(f"/api/articles?{sites}").body)["articles"]] == [5, 6]
    assert json.loads(api.get("/api/count", q="title:bridge").body) == {"count": 2}
    assert b"site=ledger.example&amp;site=qinglan.example" in api.get(f"/stories?{sites}").body


def test_signs_sites_originals_and_counts(db):
    texts = ["用C++11写", "In C#.", "In C, new", "#Rust# news"]
    stock = [article(number, f"Note {number}", text, site=f"s{number}.example") for number, text in enumerate(texts)]
    put(db, stock)

    def find(words="", **filters):
        return [hit.id - 1 for hit in newsloom.search(words, db, **filters)]

    assert [find(words) for words in ("C++", "c#", "C", "rust", "new")] == [[0], [1], [2], [3], [2]]
    for sites in (["s1.example", "s3.example"], "s1.example，s3.example", "http://s1.example/a,b.html, s3.example"):
        assert find(site=sites) == [1, 3]
    with Store(db) as store:
        with store.database.writing("test") as connection:
            connection.exec_driver_sql("UPDATE articles SET near_duplicate_of = 'http://s0.example/0' WHERE id = 2")
        assert store.finder.estimate(Query.typed("note -rust", originals=True)) == Count(2, is_exact=True)
    assert find(originals=True) == [0, 2, 3]


def test_a_large_count_is_estimated(db, find, monkeypatch):
    monkeypatch.setattr("newsloom.store.search.finder._MAX_COUNTED", 2)
    with Store(db) as store:
        assert store.finder.estimate(Query.typed("bridge -tunnel")) == Count(3, is_exact=False)
        assert store.finder.estimate(Query.typed("bridge")) == Count(3, is_exact=True)
        assert store.finder.estimate(Query()) == Count(5, is_exact=True)


def test_an_article_too_large_for_a_tsvector_is_found(db):
    body = " ".join(f"entry{number}" for number in range(110_000))
    put(db, [article(0, "Register", f"{'x' * 3000} {body} omega")])

    expected = {"register": 1, "omega": 1, '"entry99998 entry99999"': 1, "absent": 0}
    assert {words: len(newsloom.search(words, db)) for words in expected} == expected
    assert {words: newsloom.count(words, db) for words in expected} == expected


def test_the_command(db, find, command):
    done = command("search", "old", "bridge", "--author", "Nell", "--db", db)
    [found] = map(json.loads, done.stdout.splitlines())
    assert (found["title"], found["passages"][0]["matches"]) == ("Bridge closed", [[4, 7], [8, 14]])
    assert done.stderr == "matches: 1\n"
    sites = ("--site", "courier.example", "--site", "qinglan.example")
    assert command("search", "梯田OR大桥", *sites, "--count", "--db", db).stdout == "2\n"
