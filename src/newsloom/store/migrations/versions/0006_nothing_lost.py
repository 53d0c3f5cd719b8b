"""Reasons as codes, more URL states, exact undoing of drops, removed articles, and encrypted headers.

URLs that revision 0005 gave up, or took for duplicates without comparing their texts, are made due again.
"""

import json
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from alembic import context, op

revision = "0006"
down_revision = "0005"

_TIME = sa.DateTime(timezone=True)

# The sentences that were stored, by their codes. A group named as below holds further sentences.
_SENTENCES = {
    "no_article_found": r"no story was found; its pages were passed over: (?P<causes>.+)",
    "newest_not_stored": r"none of its newest (?P<count>\d+) stories was stored: (?P<causes>.*)",
    "silent": r"no story since (?P<day>\S+), which is long for this site: (?P<causes>.+)",
    "check_passed": r"it holds \((?P<findings>.+)\)",
    "check_found_site_down": r"the site is down, or its stories have moved \((?P<findings>.+)\)",
    "check_found_redesign": r"the site was redesigned \((?P<findings>.+)\)",
    "check_found_redesign_pinned": r"the site was redesigned \((?P<findings>.+)\); the template is pinned, so .+",
    "template_held": r"(?P<occasion>.+); it held on pages kept back to try it",
    "template_not_learned": r"(?P<occasion>.+?), but (?P<cause>.+)",
    "counted": r"(?P<cause>.+) \((?P<count>\d+)\)",
    "asked_for_pause": r"(?P<cause>.+) and asked for a pause; raise this site's delay if it recurs",
    "robots_unavailable": r"(?P<cause>.+) for robots\.txt, so nothing may be fetched there for now",
    "http_status": r"(?P<host>\S+) answered (?P<answer>\d+.*)",
    "host_not_found": r"cannot find the host (?P<host>\S+)",
    "cannot_connect": r"cannot connect to (?P<host>\S+)",
    "connect_timeout": r"cannot connect to (?P<host>\S+) in time",
    "read_timeout": r"(?P<host>\S+) did not answer in time",
    "damaged_response": r"(?P<host>\S+) sent a cut or damaged answer",
    "robots_forbids": r"the robots\.txt of (?P<host>\S+) forbids it",
    "redirect_loop": r"(?P<host>\S+) redirects in a loop",
    "redirected_off_site": r"it leads to another site, (?P<site>\S+)",
    "redirected_home": "it leads to the home page",
    "empty_page": "the page is empty",
    "pdf_file": "this is a PDF file, not an HTML page",
    "not_a_listing": "this is neither a feed nor a sitemap",
    "job_advert": "a job advert",
    "advert": "an advert",
    "about_page": "a page about the site or a company",
    "not_an_article": "not a story",
    "dropped_by_user": "dropped by a user",
    "same_text": "the story is stored under another address",
    "part_of_article": "it is a page or an address of a stored story",
    "page_missing": "a page of the story is missing",
    "unfruitful_pattern": "links of its shape have never been news on this site",
    "unfruitful_list": "lists like it have stopped naming further stories",
    "no_article_links": "it links to no story",
    "no_more_article_links": "it no longer links to any story",
    "start_page_empty": "the start page no longer links to any story; .+",
    "no_link_found": "no link to a story was found",
    "nothing_new": "its lists name nothing new, so it may have stopped publishing or moved",
    "enough_articles": r"the site has (?P<count>\d+) stories",
    "many_misfits": r"(?P<count>\d+) stories did not fit template (?P<version>\d+)",
    "redesign_found": "the check found a redesign",
    "asked_by_user": "(?:it was )?asked for",
    "rolled_back": r"asked for, in place of (?P<version>\d+)",
    "imported_and_pinned": r"from (?P<source>.+), pinned",
    "imported": r"from (?P<source>.+)",
    "found_same": r"(?P<count>\d+) as stored",
    "found_edited": r"(?P<count>\d+) edited",
    "found_removed": r"(?P<count>\d+) removed",
    "found_unreachable": r"(?P<count>\d+) unreachable",
    "found_changed": r"(?P<count>\d+) no longer fit",
}
_NESTED = {"cause", "occasion"}
_LISTS = {"causes": r"(?<=\d\)); ", "findings": ", "}

# The parameters that keys left out until now, and keep from now on.
_NOW_IN_KEYS = re.compile(
    r"(?!(?:ns|at|pk)_(?:campaign|medium|source|mchannel|linkname|kwd)(?:=|$)|wt[._]mc)"
    r"(?:ito|ns_\w+|at_\w+|wt[._]\w+|pk_\w+|ref|referrer|share|from=[a-z]\w*|session_?id|sessid|sid=[0-9a-f]{24,})"
    r"(?:=|$)",
    re.IGNORECASE,
)


def upgrade() -> None:
    _change_tables()
    _make_lost_urls_due()
    for table, column in [("pages", "reason"), ("watched", "problem"), ("runs", "error"), ("events", "reason")]:
        _encode_sentences(table, column)
    _keep_parameters_in_keys()
    _encrypt_headers()


def _change_tables() -> None:
    op.add_column("articles", sa.Column("removed_at", _TIME))
    op.add_column("revisions", sa.Column("is_notice", sa.Boolean, nullable=False, server_default=sa.false()))

    op.add_column("sites", sa.Column("last_read_at", _TIME))
    op.add_column("sites", sa.Column("closed_until", _TIME))
    op.add_column("sites", sa.Column("why_closed", sa.Text))
    op.execute("UPDATE sites SET last_read_at = (SELECT max(fetched_at) FROM articles WHERE site = sites.site)")

    op.add_column("pages", sa.Column("day_is_exact", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("pages", sa.Column("failing_since", _TIME))
    op.add_column("pages", sa.Column("digest", sa.Text))
    op.add_column("pages", sa.Column("dropped_id", sa.Integer))
    op.execute("UPDATE pages SET day_is_exact = FALSE WHERE named_by = 'sitemap' AND checked_at IS NULL")
    op.drop_index("pages_by_due")
    op.drop_index("pages_by_article")
    op.drop_index("articles_by_site")
    op.create_index("articles_by_site", "articles", ["site", "id"])
    op.create_index("pages_by_start", "pages", ["start", "state", "role", "day"])
    for name, columns in [
        ("pages_by_due", ["start", "due_at"]),
        ("pages_by_article", ["article_id"]),
        ("pages_by_dropped", ["dropped_id"]),
        ("pages_by_digest", ["digest"]),
    ]:
        is_set = sa.text(f"{columns[-1]} IS NOT NULL")
        op.create_index(name, "pages", columns, sqlite_where=is_set, postgresql_where=is_set)

    op.create_table(
        "dropped_articles",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("page_id", sa.Integer),
        sa.Column("text_key", sa.Text),
        sa.Column("article", sa.JSON),
        sa.Column("revisions", sa.JSON),
        sa.Index("dropped_by_text", "text_key"),
    )
    op.execute("INSERT INTO dropped_articles (id) SELECT id FROM dropped_ids")
    op.drop_table("dropped_ids")

    # With no row in `index_version`, the store fills the fingerprints and the search index when it is opened.
    op.create_table("index_version", sa.Column("version", sa.Integer, primary_key=True, autoincrement=False))
    op.drop_table("fingerprints")
    op.create_table(
        "fingerprints",
        sa.Column("fingerprint", sa.BigInteger, primary_key=True),
        sa.Column("article_id", sa.Integer, primary_key=True),
        sqlite_with_rowid=False,
    )


def _make_lost_urls_due() -> None:
    merged = "state = 'duplicate' AND reason = 'the story is stored under another address'"
    if op.get_bind().scalar(sa.text(f"SELECT count(*) FROM pages WHERE {merged} AND start = ''")):
        # Only the WARC files themselves still have these pages, so none may count as read.
        op.execute("UPDATE archives SET records = 0, done = FALSE, due_at = NULL WHERE done")
    statements = [
        f"UPDATE pages SET state = 'waiting', reason = NULL, article_id = NULL, checked_at = NULL WHERE {merged}",
        "UPDATE pages SET state = 'failed' WHERE state = 'skipped' AND reason LIKE 'it leads to another site%'",
        "UPDATE pages SET state = 'forbidden' WHERE state = 'skipped' AND reason LIKE 'the robots.txt of%'",
        "UPDATE pages SET state = 'waiting', reason = NULL WHERE state = 'skipped' AND role = 'story'",
        "UPDATE pages SET state = 'gone' WHERE state = 'failed'"
        " AND (reason LIKE '% answered 404 Not Found' OR reason LIKE '% answered 410 Gone')",
        "UPDATE pages SET state = 'failed' WHERE state = 'dropped'"
        " AND reason IN ('the page is empty', 'it leads to the home page')",
        # Lists are read whole once more, for the links whose ids were taken for tracking parameters.
        "UPDATE pages SET etag = NULL, last_modified = NULL WHERE role <> 'story'",
    ]
    for statement in statements:
        op.execute(statement)
    due = sa.text(
        "UPDATE pages SET due_at = :now, attempts = 0, quiet_since = NULL"
        " WHERE state IN ('failed', 'gone', 'forbidden', 'dropped', 'incomplete')"
        " AND NOT (state = 'dropped' AND named_by IN ('review', 'archive'))"
        " AND NOT (named_by = 'guess' AND role <> 'story')"
    )
    op.execute(due.bindparams(sa.bindparam("now", datetime.now(UTC), type_=_TIME)))


def _encode_sentences(table: str, column: str) -> None:
    connection = op.get_bind()
    key = "key" if table == "watched" else "id"
    rows = connection.execute(sa.text(f"SELECT {key}, {column} FROM {table} WHERE {column} IS NOT NULL")).all()
    codes = {sentence: json.dumps(_code_of(sentence)) for sentence in {row[1] for row in rows}}
    if rows:
        update = sa.text(f"UPDATE {table} SET {column} = :code WHERE {key} = :row")
        connection.execute(update, [{"row": row[0], "code": codes[row[1]]} for row in rows])


def _code_of(sentence: str) -> dict[str, Any]:
    for code, pattern in _SENTENCES.items():
        if found := re.fullmatch(pattern, sentence):
            return {"code": code, "parameters": {name: _value(name, text) for name, text in found.groupdict().items()}}
    return {"code": "verbatim", "parameters": {"text": sentence}}


def _value(name: str, text: str) -> Any:
    if name in _NESTED:
        return _code_of(text)
    if name in _LISTS:
        return [_code_of(part) for part in re.split(_LISTS[name], text)]
    return text


def _keep_parameters_in_keys() -> None:
    """A URL that came from a redirect, a WARC file or a user was stored with such parameters, and keyed without."""
    connection = op.get_bind()
    for key, url in connection.execute(sa.text("SELECT key, url FROM watched")).all():
        keys = {"old": key, "new": _new_key(key, url)}
        connection.execute(sa.text("UPDATE watched SET key = :new WHERE key = :old"), keys)
        if keys["new"] != key:
            connection.execute(sa.text("UPDATE pages SET start = :new WHERE start = :old"), keys)
    for key, url in connection.execute(sa.text("SELECT key, url FROM pages WHERE url LIKE '%?%'")).all():
        if _new_key(key, url) != key:
            connection.execute(
                sa.text("UPDATE pages SET key = :new WHERE key = :old"), {"old": key, "new": _new_key(key, url)}
            )
    # An article is looked up by its own URL, which may differ in just such a parameter from the one that was linked.
    holders = sa.text(
        "SELECT pages.key, pages.url, articles.url FROM pages JOIN articles ON articles.id = pages.article_id"
        " WHERE articles.url LIKE '%?%' AND articles.url <> pages.url AND pages.state IN ('stored', 'incomplete')"
    )
    alias = sa.text(
        "INSERT INTO pages (key, url, site, start, role, named_by, depth, page_number, state, attempts, article_id)"
        " SELECT :new, :url, site, start, role, named_by, depth, page_number, 'duplicate', 0, article_id"
        " FROM pages WHERE key = :old ON CONFLICT DO NOTHING"
    )
    for key, linked_url, own_url in connection.execute(holders).all():
        if linked_url.partition("?")[0] == own_url.partition("?")[0] and _new_key(key, own_url) != key:
            connection.execute(alias, {"old": key, "new": _new_key(key, own_url), "url": own_url})


def _new_key(key: str, url: str) -> str:
    added = [unquote(pair) for pair in url.partition("?")[2].split("&") if _NOW_IN_KEYS.match(pair)]
    path, _, query = key.partition("?")
    pairs = sorted({*filter(None, query.split("&")), *added})
    return f"{path}?{'&'.join(pairs)}" if added else key


def _encrypt_headers() -> None:
    connection = op.get_bind()
    encrypt = context.config.attributes["encrypt"]
    op.alter_column("watched", "headers", new_column_name="header_names")
    op.add_column("watched", sa.Column("encrypted_headers", sa.Text))
    watched = sa.table("watched", sa.column("key"), sa.column("header_names", sa.JSON), sa.column("encrypted_headers"))
    for key, headers in connection.execute(sa.select(watched.c.key, watched.c.header_names)).all():
        values = {"header_names": list(headers), "encrypted_headers": encrypt(headers) if headers else None}
        connection.execute(sa.update(watched).where(watched.c.key == key).values(values))
