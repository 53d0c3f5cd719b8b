import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from newsloom import StoreError, search
from newsloom.store import Store, database, schema
from newsloom.store.copying import copy_store
from newsloom.store.migrations import VERSION_TABLE
from newsloom.store.url_records import State

HOME = "http://courier.example/"
FORMATS = Path(__file__).parent / "formats"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def is_described(name, kind, _):
    return kind != "table" or not name.startswith("search")


def test_the_migrations_make_todays_schema(db):
    with Store(db, create=True) as store, store.database.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": VERSION_TABLE, "include_name": is_described}
        )
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda path: path.stem)
def test_a_database_of_every_released_format_opens_whole_and_can_be_copied(dump, db, monkeypatch):
    monkeypatch.setenv("NEWSLOOM_SECRET_KEY", "the key of the dumps")
    execute("old.db", dump.read_text("utf-8"))
    assert copy_store("old.db", db)["articles"] == 1
    with pytest.raises(StoreError, match="not empty"):
        copy_store("old.db", db)
    with Store(db) as store, Store("old.db") as old:
        assert list(store.articles()) == list(old.articles())
        assert list(store.pages.all()) == list(old.pages.all())
        [article] = store.articles()
        assert [hit.article for name in (db, "old.db") for hit in search("footbridge", name)] == [article] * 2
        assert store.count_articles("courier.example") == 1
        [entry] = store.pages.all(state=State.STORED)

        assert (article.title, article.authors) == ("Harwick footbridge to reopen after repairs", ("Nell Ashcombe",))
        assert article.images[0].url == "http://courier.example/bridge.jpg"
        assert article.title.encode() in store.pages.documents(entry.key)[0].html
        if dump.stem >= "0002":
            assert store.templates.find(entry.site).template.layouts[0].body == ("div.story-body",)
            assert [event.change for event in store.templates.events(entry.site)] == ["learned"]
        if dump.stem >= "0003":
            assert [(each.url, each.headers) for each in store.watched.all()] == [(HOME, {"Cookie": "edition=north"})]
            assert [each.article.title for each in store.revisions.of(article.id)] == [article.title]
        if dump.stem >= "0010":
            assert [(each.words, each.waiting) for each in store.alerts.all()] == [("footbridge", 1)]
        other = replace(article, url=f"{HOME}other", title="Another", blocks=article.blocks[:2])
        assert store.add_article(
            replace(entry, key="other"), other, [replace(store.pages.documents(entry.key)[0], url=other.url)]
        )[1]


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
            store.sites.change("courier.example", rendered=True)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://reader:s3cret@{place}/absent",
        "postgresql://reader@{place}/absent?password=s3cret",
        "postgresql://reader:my@s3cret@{place}/absent",
        "postgresql://reader:my/s3cret@{place}/absent",
        "mysql://reader:s3cret@{place}/absent",
    ],
)
def test_a_password_reaches_no_message(postgres, command, url):
    done = command("worker", "--db", url.format(place=f"127.0.0.1:{postgres.port}"))

    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "s3cret" not in done.stderr
