import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from newsloom import StoreError
from newsloom.store import Store, database, schema
from newsloom.store.entries import State

FORMATS = Path(__file__).parent / "formats"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_the_migrations_make_todays_schema():
    opened = database.Database("news.db", create=True)
    with closing(opened), opened.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": database.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda path: path.stem)
def test_a_database_of_every_released_format_opens_whole(dump):
    execute("news.db", dump.read_text("utf-8"))
    with Store("news.db") as store:
        [article] = store.articles()
        [entry] = store.entries(state=State.STORED)

        assert (article.title, article.authors) == ("Harwick footbridge to reopen after repairs", ("Nell Ashcombe",))
        assert article.images[0].url == "http://courier.example/bridge.jpg"
        assert article.title.encode() in store.documents(entry.key)[0].html
        if dump.stem >= "0002":
            assert store.templates.find(entry.site).template.layouts[0].body == ("div.story-body",)
            assert [event.change for event in store.templates.events(entry.site)] == ["learned"]


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda: execute("news.db", "CREATE TABLE orders (id)"), "not a newsloom database"),
        (lambda: Path("news.db").write_text("a shopping list\n" * 20), "not an SQLite database"),
        (
            lambda: execute("news.db", "CREATE TABLE newsloom_version AS SELECT '9999' AS version_num"),
            "newer newsloom",
        ),
    ],
    ids=["foreign", "text", "newer"],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(prepare, cause):
    prepare()
    before = Path("news.db").read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store("news.db", create=True)
    assert Path("news.db").read_bytes() == before


def test_a_locked_database(monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)
    with Store("news.db", create=True) as store, closing(sqlite3.connect("news.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked"):
            store.mark_rendered("courier.example")
