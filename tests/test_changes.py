import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stock import FETCHED_AT, article, put
from test_store import FORMATS, execute

from newsloom import InputError, open_store
from newsloom.maintenance.corrections import recent_corrections
from newsloom.records import Evidence, Supplier
from newsloom.records.changes import Cause
from newsloom.store import Store, change_log
from newsloom.store.copying import copy_store
from newsloom.text.differences import Edit, difference
from newsloom.urls import url_key


def told(number, site="courier.example", text=None):
    """Stories with the same `text` are copies."""
    chance = random.Random(number if text is None else text)
    body = " ".join("".join(chance.choices("bdgklmnaeiou", k=5)) for _ in range(80))
    return article(number, f"Story {number}", body, site)


def record_of(store, story):
    return store.pages.get(url_key(story.url))


def edit(store, story, **fields):
    record = record_of(store, story)
    store.revisions.correct(record, replace(story, **fields), store.pages.documents(record.key))


def replay(db, copy, cursor=None):
    with open_store(db) as store:
        for change in store.changes(cursor):
            if change.change == "removed":
                copy.pop(change.id, None)
            else:
                copy[change.id] = change.article
            cursor = change.cursor
    return cursor


def shown(db):
    with open_store(db) as store:
        return {each.id: each for each in store.articles() if not each.removed_at}


def test_a_replay_while_several_workers_write_equals_the_store(db):
    def work(seed):
        chance = random.Random(seed)
        stories = [told(seed * 100 + n, f"site{seed}.example", text=n // 2) for n in range(10)]
        with Store(db) as store:
            for count, story in enumerate(stories, 1):
                put(db, [story])
                chosen = chance.choice(stories[:count])
                record = record_of(store, chosen)
                match chance.randrange(7):
                    case 0:
                        edit(store, chosen, published="2020-01-01")
                    case 1:
                        store.replace_reading(record, replace(chosen, blocks=told(-count).blocks))
                    case 2 | 3:
                        store.revisions.set_removed(record, chance.choice([FETCHED_AT, FETCHED_AT, None]))
                    case 4:
                        store.dropped.drop(record)
                    case 5:
                        store.dropped.drop(record)
                        store.dropped.restore(record)
                    case 6:
                        store.dropped.purge(record)

    put(db, [])
    copy, cursor = {}, None
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(work, seed) for seed in range(4)]
        while not all(worker.done() for worker in workers):
            cursor = replay(db, copy, cursor)
    assert [worker.result() for worker in workers] == [None] * 4
    cursor = replay(db, copy, cursor)
    assert copy == shown(db)
    assert 10 < len(copy) < 40
    assert any(each.near_duplicate_of for each in copy.values())

    copy_store(db, "copy.db")
    from_the_start = {}
    assert replay("copy.db", from_the_start) == cursor
    assert from_the_start == copy


def test_a_change_that_commits_after_a_later_one_is_not_missed(postgres):
    db = postgres.new_database()
    put(db, [told(1)])
    seen = []
    with Store(db) as store, open_store(db) as reader:
        reading = threading.Thread(target=lambda: seen.extend(reader.changes(1)))
        with store.database.writing("slow") as connection:
            change_log.note(connection, 1, Cause.REREAD)
            put(db, [told(2)])
            reading.start()
            reading.join(0.3)
        reading.join()
    assert [(each.cursor, each.change) for each in seen] == [(2, "corrected"), (3, "added")]


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda path: path.stem)
def test_an_older_store_replays_whole(dump):
    execute("old.db", dump.read_text("utf-8"))
    copy = {}
    replay("old.db", copy)
    assert len(copy) == 1
    assert copy == shown("old.db")


def test_a_story_that_was_taken_down_stays_removed_when_it_is_read_again():
    story = told(1)
    put("news.db", [story])
    with Store("news.db") as store:
        store.revisions.set_removed(record_of(store, story), FETCHED_AT)
        store.replace_reading(record_of(store, story), replace(story, title="Read again"))
    with open_store("news.db") as store:
        assert [each.change for each in store.changes()] == ["added", "removed", "removed"]
        with pytest.raises(InputError, match="ahead of this database"):
            store.changes(4)


def test_a_reading_that_differs_only_in_what_read_it_is_no_change(db):
    story = told(1)
    put(db, [story])
    before = shown(db)
    evidence = {"body": Evidence(Supplier.TEMPLATE, 0.9)}
    with Store(db) as store:
        store.replace_reading(record_of(store, story), replace(story, read_by="template 1", evidence=evidence))
    assert (replay(db, {}), shown(db)) == (1, before)


def test_a_reading_of_the_old_pages_does_not_undo_a_correction(db):
    story = told(1)
    put(db, [story])
    with Store(db) as store:
        edit(store, story, title="Corrected", fetched_at=FETCHED_AT + timedelta(hours=6))
        store.replace_reading(record_of(store, story), replace(story, source="Read again"))
    assert shown(db)[1].title == "Corrected"


def test_the_command_goes_on_from_its_cursor(command):
    def changes():
        done = command("changes", "--db", "news.db", "--cursor", "cursor")
        return [(each["change"], each["article"]["id"]) for each in map(json.loads, done.stdout.splitlines())]

    put("news.db", [told(1), told(2)])
    assert changes() == [("added", 1), ("added", 2)]
    with Store("news.db") as store:
        edit(store, told(1), title="Mended")
        store.dropped.purge(record_of(store, told(2)))
    assert changes() == [("corrected", 1), ("removed", 2)]
    assert changes() == []
    Path("cursor").write_text('{"last_id": 1}')
    assert "not a file that --cursor wrote" in command("changes", "--db", "news.db", "--cursor", "cursor").stderr


def test_the_api_pages_through_changes_and_shows_corrections_and_reprints(db, serve):
    put(db, [told(1), told(2), told(3, "ledger.example", text=1)])
    with Store(db) as store:
        edit(store, told(2), title="Story two")
    client = serve("--db", db, "--no-worker")
    first = client.get("/api/changes", limit=3).json
    rest = client.get("/api/changes", cursor=first["cursor"]).json
    assert (first["more"], rest["more"]) == (True, False)
    causes = [each["cause"] for each in first["changes"] + rest["changes"]]
    assert causes == ["collected"] * 3 + ["regrouped", "edited"]
    assert client.get("/api/changes", cursor=99).status == 400

    [correction] = client.get("/api/corrections").json["corrections"]
    assert [list(piece.values()) for piece in correction["differences"]["title"]] == [
        ["kept", "Story "],
        ["deleted", "2"],
        ["inserted", "two"],
    ]
    group = client.get("/api/reprints", url=told(1).url).json
    assert [each["id"] for each in group["articles"]] == [3, 1]
    assert client.get("/api/articles/3/reprints").json == group
    assert client.get("/api/reprints", url="http://courier.example/none").status == 404
    assert "/api/changes" in client.get("/openapi.json").json["paths"]


def test_each_recent_correction_shows_its_own_difference(db):
    story = told(1)
    put(db, [story, told(2, "ledger.example")])
    with Store(db) as store:
        for title in ("Story one", "Story uno", "Story eins"):
            edit(store, story, title=title)
        store.revisions.set_removed(record_of(store, story), FETCHED_AT)
        removal, *edits = recent_corrections(store)
        assert recent_corrections(store, site="ledger.example") == []
    assert (removal.change.change, removal.differences) == ("removed", {})
    assert [[piece.text for piece in each.differences["title"][1:]] for each in edits] == [
        ["uno", "eins"],
        ["one", "uno"],
        ["1", "one"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("It cost 1,200 pounds. Fine.", "It cost 1,300 pounds. Fine.", "It cost [1,200]{1,300} pounds. Fine."),
        ("The old stone bridge", "The new iron bridge", "The [old stone]{new iron} bridge"),
        ("事故造成3人受伤。警方在调查。", "事故造成5人死亡。警方在调查。", "事故造成[3人受伤]{5人死亡}。警方在调查。"),
        ("One.\n\nTwo.", "One.\n\nMore.\n\nTwo.", "One.\n\n{More.\n\n}Two."),
    ],
)
def test_differences(old, new, marked):
    marks = {Edit.KEPT: "{}", Edit.DELETED: "[{}]", Edit.INSERTED: "{{{}}}"}
    assert "".join(marks[edit].format(text) for edit, text in difference(old, new)) == marked


@given(*[st.text("ab 桥路。.\n1")] * 2)
def test_a_difference_holds_both_texts(old, new):
    pieces = difference(old, new)
    assert "".join(text for edit, text in pieces if edit is not Edit.INSERTED) == old
    assert "".join(text for edit, text in pieces if edit is not Edit.DELETED) == new
