import json
import re

import pytest
from newsroom import list_page, story, story_page

import newsloom
from newsloom.maintenance.template_editing import TemplateEditor
from newsloom.models import Models
from newsloom.store import Store
from newsloom.templates.schema import Corrections

HOME, SITE = "http://courier.example", "courier.example"
WRITERS = ["Maud Fenwick", "Tobias Quill", "Oriel Stroud"]
NOTICE = "The harbour office also said that the evening ferry would sail as usual for the rest of the week."


def page(number):
    """The byline credits the desk's editor; the writer stands in a box with the story's own id."""
    each = story(number)
    paragraphs = [f"<p>{text}</p>" for text in each.paragraphs]
    body = "".join([*paragraphs[:2], f'<p class="plug">{NOTICE[:-1]} {number}.</p>', *paragraphs[2:]])
    once = '<i class="once">Maud Fenwick</i>' if number == 0 else ""
    after = f'<div id="n{number}" class="story-{number} foot"><b class="w">{WRITERS[number % 3]}</b>{once}</div>'
    return story_page(each, body, after).replace("<h1>", "<div class='share'>Share</div><h1>")


def collect(proxy, db, numbers):
    stories = list(map(story, numbers))
    proxy.pages |= {story(number).path: page(number) for number in numbers} | {"/": list_page("Latest news", stories)}
    return list(newsloom.collect(HOME, db, delay=0))


def url(number):
    return HOME + story(number).path


@pytest.fixture
def store(proxy, db):
    collect(proxy, db, range(24))
    with Store(db) as opened:
        yield opened


@pytest.fixture
def editor(store):
    return TemplateEditor(store, SITE, Models())


def save(editor, **corrections):
    return editor.save(editor.preview(Corrections.from_dict(corrections)))


def test_a_clicked_author_is_offered_previewed_and_saved_and_outlasts_learning(proxy, db, store, editor):
    offers = editor.offer_selectors(url(3), "authors", "#n3 > b")
    assert (offers[0].value, offers[0].found_on, offers[0].tried_on) == (WRITERS[0], 20, 20)
    assert not any(re.search(r"n3|story-3", offer.selector) for offer in offers)

    preview = editor.preview(Corrections.from_dict({"authors": offers[0].selector}), url(3))
    assert len(preview.articles) == 21
    assert preview.articles[0].changes == {"authors": {"old": [story(3).author], "new": [WRITERS[0]]}}
    assert store.templates.live(SITE) is None

    editor.save(preview)
    assert [each.authors for each in collect(proxy, db, [25])] == [(WRITERS[1],)]
    assert sum(bool(each.changes) for each in editor.reread()) == 24

    collect(proxy, db, range(60))
    assert store.templates.live_template(SITE).layouts
    assert {each.url: each.authors for each in store.articles()} == {url(n): (WRITERS[n % 3],) for n in range(60)}


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
@pytest.mark.parametrize("count", [24, 52], ids=["no template", "a learned template"])
def test_each_part_is_corrected_alone(proxy, db, store, editor, count):
    collect(proxy, db, range(count))
    layouts = getattr(store.templates.live_template(SITE), "layouts", ())
    save(editor, leave_out=editor.offer_selectors(url(3), "leave_out", "p.plug")[0].selector)
    save(editor, published=None)
    [article] = collect(proxy, db, [70])

    assert (article.body, article.published) == ("\n\n".join(story(70).paragraphs), None)
    assert (article.title, article.authors) == (story(70).title, (story(70).author,))
    assert [each.body for each in store.templates.live_template(SITE).layouts] == [each.body for each in layouts]


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_selector_that_fails_on_most_stories_is_refused(store, editor, command, db):
    for corrections, cause in [
        ({"authors": "i.once"}, "gives nothing on 19 of 20"),
        ({"published": "h1"}, "gives nothing on 20 of 20"),
        ({"body": ".absent"}, "gives nothing on 20 of 20"),
        ({"leave_out": ".story-body"}, "most of the text of 20 of 20"),
        ({"leave_out": ".absent"}, "matches nothing"),
    ]:
        with pytest.raises(newsloom.InputError, match=cause):
            save(editor, **corrections)
    assert "gives nothing on 19 of 20" in command("label", SITE, "--authors", "i.once", "--pin", "--db", db).stderr
    assert store.templates.versions() == []


def test_a_rollback_skips_what_was_rolled_back_and_keeps_the_pin(store, editor):
    save(editor, authors="b.w")
    editor.set_pin(pinned=True)
    save(editor, title=".logo")
    assert editor.roll_back().version == 1
    save(editor, source=None)
    assert editor.roll_back().version == 1
    assert store.templates.live(SITE).pinned

    assert editor.roll_back().version is None
    assert store.templates.live(SITE) is None


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_the_commands(store, command, db):
    offered = command("templates", "selectors", url(1), "authors", "#n1 > b", "--db", db).stdout.splitlines()
    arguments = ("templates", "correct", SITE, "--authors", json.loads(offered[0])["selector"], "--db", db)

    assert f"{story(1).author} → {WRITERS[1]}" in command(*arguments, "--dry-run").stderr
    assert store.templates.live(SITE) is None
    assert "24 stored stories changed" in command(*arguments, "--reread").stderr
