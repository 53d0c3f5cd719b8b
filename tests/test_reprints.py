import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import permutations

import pytest
from stock import article, put
from test_store import execute

from newsloom import open_store, search
from newsloom.store import Store
from newsloom.store.reprints.matching import Text, is_reprint
from newsloom.store.reprints.originals import Copy, original_of
from newsloom.urls import url_key


def prose(seed, paragraphs, language="en"):
    chance = random.Random(seed)
    if language == "zh":
        return ["".join(chr(0x4E00 + chance.randrange(3000)) for _ in range(50)) + "。" for _ in range(paragraphs)]
    return [" ".join("".join(chance.choices("bdgklmnaeiou", k=5)) for _ in range(30)) + "." for _ in range(paragraphs)]


def run_by(site, day, paragraphs):
    return article(day, f"As {site} has it", "\n\n".join(paragraphs), f"{site}.example", published=f"2024-05-{day:02}")


def originals(db):
    with open_store(db) as store:
        return {each.url: each.near_duplicate_of for each in store.articles()}


WIRE = prose(0, 10)
AGENCY = run_by("agency", 1, WIRE)
SHORT = run_by("courier", 2, WIRE[:5])
LONG = run_by("ledger", 3, WIRE + prose(1, 6))
GROUPED = {AGENCY.url: None, SHORT.url: AGENCY.url, LONG.url: AGENCY.url}


@pytest.mark.parametrize("stories", list(permutations([AGENCY, SHORT, LONG])))
def test_the_earliest_is_the_original_whichever_came_first(stories):
    put("news.db", stories)
    assert originals("news.db") == GROUPED


def test_a_group_follows_drops_restores_and_corrections(db):
    put(db, [LONG, SHORT, AGENCY])
    assert [hit.article.url for hit in search("", db, originals=True)] == [AGENCY.url]
    with Store(db) as store:
        record = store.pages.get(url_key(AGENCY.url))
        store.dropped.drop(record)
        assert originals(db) == {SHORT.url: None, LONG.url: SHORT.url}
        store.dropped.restore(record)
        assert originals(db) == GROUPED
        store.replace_reading(record, replace(AGENCY, published="2024-05-09"))
        assert originals(db) == {SHORT.url: None, LONG.url: SHORT.url, AGENCY.url: SHORT.url}
        store.replace_reading(record, run_by("agency", 1, prose(2, 10)))
        assert originals(db) == {SHORT.url: None, LONG.url: SHORT.url, AGENCY.url: None}


def test_copies_that_are_stored_at_the_same_moment_find_each_other(db):
    put(db, [])
    sites = [
        [replace(run_by(f"site{n}", n, prose(k, 4)), url=f"http://site{n}.example/{k}") for k in range(15)]
        for n in (1, 2, 3)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(put, [db] * 3, sites))
    assert [url for url, original in sorted(originals(db).items()) if not original] == sorted(
        each.url for each in sites[0]
    )


def test_an_older_store_is_grouped_anew():
    put("news.db", [LONG, SHORT, AGENCY])
    wrong = f"UPDATE articles SET near_duplicate_of = nullif('{LONG.url}', url)"
    execute("news.db", f"DELETE FROM reprint_links; UPDATE index_version SET version = 2; {wrong}")
    assert originals("news.db") == GROUPED


def test_the_command_lists_who_ran_a_story(command):
    put("news.db", [LONG, SHORT, AGENCY])
    done = command("reprints", LONG.url, "--db", "news.db")
    assert [(row["site"], row["original"]) for row in map(json.loads, done.stdout.splitlines())] == [
        ("agency.example", True),
        ("courier.example", False),
        ("ledger.example", False),
    ]
    assert "not a stored story" in command("reprints", "http://ledger.example/9", "--db", "news.db").stderr


@pytest.mark.parametrize("language", ["en", "zh"])
def test_what_is_a_reprint(language):
    def are_copies(one, other, site="b.example", titles=("First", "Second")):
        return is_reprint(Text("a.example", titles[0], "\n".join(one)), Text(site, titles[1], "\n".join(other)))

    def report(*numbers):
        return [f"{line} {number}" for line, number in zip(story, numbers, strict=False)]

    story, own, footer = (prose(seed, 10, language) for seed in range(3))
    assert are_copies(story, story[:3])
    assert are_copies(story, own[:2] + story[:6], "a.example")
    assert not are_copies(story[:3] + footer[:5], own[:3] + footer[:5]), "a long disclaimer"
    assert not are_copies(story, own + story[:2]), "a quotation"
    assert not are_copies(story[:2], own + story[:2] + footer), "a digest"
    assert are_copies(report(1, 2, 3, 4), report(9, 2, 3, 4)), "an updated figure"
    assert not are_copies(report(1, 2, 3, 4), report(5, 6, 7, 8)), "a routine report"
    assert not are_copies(story, story, "a.example", ("Bulletin 7", "Bulletin 8"))


@pytest.mark.parametrize(
    ("original", "other"),
    [
        ({"published": "2024-05-02T07:00+08:00"}, {"published": "2024-05-01T23:30+00:00"}),
        ({"published": "2024-05-01T09:00"}, {"published": "2024-05-01T10:00+08:00"}),
        ({"published": "2024-05-03"}, {}),
        ({"published": "2024-05-01T18:00"}, {"published": "2024-05-01", "source": "Some Agency"}),
        (
            {"published": "2024-05-02", "site": "harwickwire.example"},
            {"published": "2024-05-01", "source": "Harwick Wire"},
        ),
        ({"site_name": "北江网", "source": "北江社"}, {"published": "2024-05-01", "source": "北江社"}),
        ({"published": "2024-05-01", "source": "Some Agency"}, {"published": "2024-05-02"}),
    ],
)
def test_which_copy_is_the_original(original, other):
    first = Copy(2, "http://z.example/", "z.example", None, None, None, None)._replace(**original)
    second = Copy(1, "http://a.example/", "a.example", None, None, None, None)._replace(**other)
    assert original_of([first, second]) == original_of([second, first]) == first
