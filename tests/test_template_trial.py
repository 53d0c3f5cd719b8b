"""What keeps a learned template honest: the running trial, the contest of layouts, and the search for notices."""

from dataclasses import replace

import pytest
from newsroom import redesigned_page, story, story_page

import newsloom
from newsloom import Template, clock
from newsloom.extraction.by_network import draft_by_network
from newsloom.maintenance.template_editing import TemplateEditor
from newsloom.maintenance.template_health import why_in_doubt
from newsloom.maintenance.template_repair import TemplateRepairer
from newsloom.models import Models
from newsloom.page import Page
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.templates import learn
from newsloom.templates.learn.contest import with_new_layouts
from newsloom.templates.learn.notices import closing_notices
from newsloom.urls import url_key

HOME, SITE = "http://courier.example", "courier.example"
NOTICE = (
    "The county council is the largest employer in the valley and runs the schools, roads and libraries for more "
    "than {} thousand people who live in its towns and villages."
)


@pytest.fixture
def store():
    with Store("news.db", create=True) as opened:
        yield opened


def crawl(store, numbers, page=story_page, *, may_learn=True):
    """Stores stories as a crawl does, and gives what happened to the template."""
    events = []
    repairer = TemplateRepairer(store, SITE, Models(), events)
    for number in numbers:
        url = HOME + story(number).path
        document = Document(url, None, clock.now(), page(story(number)).encode())
        reading = repairer.verifier.read(document.parse(), Models(), document.fetched_at)
        record = UrlRecord(url_key(url), url, SITE, "", UrlKind.ARTICLE, NamedBy.LIST, state=State.STORED)
        store.add_article(record, reading.article, [document])
        repairer.note_article(document, reading, is_new=True)
        if may_learn and repairer.is_due:
            repairer.learn_what_is_due()
    return [event.change for event in events]


def stored(store, number):
    return store.article_at(url_key(HOME + story(number).path)).article


def text(number):
    return "\n\n".join(story(number).paragraphs)


def with_category_for_author(each):
    """The byline's old markup now holds the category, and the writer has moved."""
    category = '<a class="author" rel="category" href="/category/news/">Uncategorized</a>'
    return story_page(each).replace('By <span class="author">', f'{category} | By <span class="name">')


def with_comments(each):
    comments = "".join(
        f'<li class="comment"><cite>reader{number}</cite> says: <p>About time too! I have said so for years.</p>'
        f'<a class="reply" href="#reply{number}">Reply</a></li>'
        for number in range(4)
    )
    return story_page(each, after=f'<div id="comments"><h3>4 comments</h3><ol>{comments}</ol></div>')


def edit_layout(store, **changes):
    live = store.templates.live_template(SITE)
    store.templates.save_trial(SITE, replace(live, layouts=(replace(live.layouts[0], **changes),)))


def test_a_field_that_loses_is_withdrawn_and_its_stories_are_read_again(store):
    crawl(store, range(50))
    edit_layout(store, fields={**store.templates.live_template(SITE).layouts[0].fields, "authors": (".author",)})
    crawl(store, range(50, 52))
    # The same crawl goes on, so the first losses are met only when the sample comes to them.
    changes = crawl(
        store, range(52, 95), lambda each: (story_page if each.day > story(55).day else with_category_for_author)(each)
    )

    assert changes == ["withdrawn", "reread"]
    assert "authors" not in store.templates.live_template(SITE).layouts[0].fields
    assert [stored(store, number).authors for number in range(95)] == [(story(n).author,) for n in range(95)]


def test_confidence_is_the_measured_agreement_and_lasts_between_crawls(store):
    crawl(store, range(50))
    first = store.templates.live_template(SITE).layouts[0].evidence_for("title").confidence
    for number in range(50, 70):
        crawl(store, [number])
    tally = store.templates.live_template(SITE).layouts[0].trial["title"]

    assert (first, tally.compared, tally.agreed) == (round(12 / 13, 2), 32, 32)
    assert stored(store, 69).evidence["title"].confidence == round(31 / 32, 2)


def test_a_body_that_loses_takes_its_layout_with_it_even_if_the_crawl_was_stopped(store, monkeypatch):
    crawl(store, range(50))
    edit_layout(store, body=(".story-body > p",), most_bodies=None)

    def page(each):
        first, *rest = (f"<p>{paragraph}</p>" for paragraph in each.paragraphs)
        return story_page(each) if each.day > story(53).day else story_page(each, f"{first}<div>{''.join(rest)}</div>")

    crawl(store, range(50, 54), page)
    assert stored(store, 53).body != text(53)

    with monkeypatch.context() as stopped, pytest.raises(ZeroDivisionError):
        stopped.setattr(store, "replace_reading", lambda *_: 1 / 0)
        crawl(store, range(54, 57), page)
    assert crawl(store, [57], page) == ["reread"]
    assert store.templates.live_template(SITE).layouts == ()
    assert [stored(store, number).body for number in range(58)] == list(map(text, range(58)))
    assert crawl(store, range(58, 98)) == ["learned"]


def test_a_pin_keeps_a_loser_and_the_health_says_so(store):
    crawl(store, range(50))
    edit_layout(store, fields={"authors": (".author",)}, required=())
    TemplateEditor(store, SITE, Models()).set_pin(pinned=True)

    assert crawl(store, range(50, 56), with_category_for_author) == []
    assert why_in_doubt(store, SITE).reason is Reason.PINNED_PART_LOSES


def test_a_redesign_shows_from_three_misfits_and_may_alternate_or_be_undone(store):
    crawl(store, range(56))
    crawl(store, range(56, 58), redesigned_page)
    assert why_in_doubt(store, SITE) is None
    crawl(store, [58], redesigned_page)
    assert why_in_doubt(store, SITE).reason is Reason.REDESIGN_SUSPECTED

    alternating = crawl(
        store, range(59, 150), lambda each: (story_page, redesigned_page)[each.day.toordinal() % 2](each)
    )
    assert (alternating, why_in_doubt(store, SITE)) == (["learned"], None)
    assert crawl(store, range(150, 160)) == []
    assert {stored(store, number).read_by for number in range(140, 160)} == {"template 2"}
    assert [stored(store, number).body for number in range(160)] == list(map(text, range(160)))


def test_a_new_layout_takes_only_the_pages_that_it_reads_better():
    def pages(page, numbers):
        return [draft_by_network(Page.parse(page(story(n)), HOME), Models(), None).draft for n in numbers]

    def layout(body):
        return Template.from_dict({"layouts": [{"body": body, "known_parts": []}]}).layouts[0]

    old, greedy, useless = layout(".story-body"), layout("article, .post-text"), layout("section.post")
    arguments = (pages(with_comments, range(5)), pages(redesigned_page, range(5)), Models())

    assert with_new_layouts((old,), (greedy,), *arguments) == (replace(greedy, reserve=True), old)
    assert with_new_layouts((old,), (layout(".rail"),), *arguments) == (old,)
    assert useless not in with_new_layouts((old,), (greedy, useless), *arguments)


def test_a_notice_that_appears_later_is_left_out_of_all_stories_and_kept_beside_them(store):
    def page(each):
        return story_page(replace(each, paragraphs=(*each.paragraphs, NOTICE.format(each.day.day))))

    crawl(store, range(80))
    assert crawl(store, range(80, 102), page) == ["extended", "reread"]
    assert [stored(store, number).body for number in range(102)] == list(map(text, range(102)))
    assert NOTICE.format(story(85).day.day) in [block.text for block in stored(store, 85).other_blocks]

    TemplateEditor(store, SITE, Models()).roll_back()
    assert crawl(store, range(102, 202), page) == []


def test_what_stories_share_of_their_own_is_no_notice():
    def notices(stories):
        return closing_notices((title, list(body)) for title, body in stories)

    shared = NOTICE.format(90)
    assert notices((story(n).title, (*story(n).paragraphs, shared)) for n in range(5)) == [shared]
    assert notices((story(n).title, (*story(n).paragraphs, shared)) for n in range(4)) == []
    assert notices((story(0).title, (*story(n).paragraphs, shared)) for n in range(9)) == []
    assert notices((story(n).title, (shared,)) for n in range(9)) == []
    assert notices((story(n).title, (text(n), shared, *story(n).paragraphs)) for n in range(9)) == []


def test_a_category_is_never_learned_as_a_credit():
    def page(each):
        html = story_page(each).replace(f'By <span class="author">{each.author}</span>', "")
        return html.replace(
            '"byline">', '"byline"><span class="author"><a href="/category/all/">Uncategorized</a></span>'
        )

    template = newsloom.learn_template((page(story(n)), None) for n in range(50))
    assert template.layouts[0].fields["authors"] == template.layouts[0].fields["source"] == ()


def test_a_time_is_never_less_exact_than_the_networks():
    def page(each):
        head = f'<meta property="article:published_time" content="{each.day}T23:40:57+00:00">'
        html = story_page(each, head=head).replace(f' datetime="{each.day}T09:30:00+01:00"', "")
        return html.replace("</time>", " at 7:40 pm</time>")

    learned = newsloom.learn_template((page(story(n)), None) for n in range(50))
    written = Template.from_dict({"layouts": [{"body": ".story-body", "published": "time"}]})
    for template in (learned, written):
        assert newsloom.extract(page(story(60)), template=template).published[11:] in (
            "23:40:57+00:00",
            "19:40:57-04:00",
        )


def test_a_byline_in_a_place_that_learning_never_met_is_still_read():
    template = newsloom.learn_template(
        (story_page(story(n)).replace(f'By <span class="author">{story(n).author}</span>', ""), None) for n in range(50)
    )
    signed = story_page(
        story(60), f"<p>By {story(60).author}</p>" + "".join(f"<p>{each}</p>" for each in story(60).paragraphs)
    )
    signed = signed.replace(f'By <span class="author">{story(60).author}</span>', "")

    assert template.layouts[0].fields["authors"] == ()
    assert newsloom.extract(signed, template=template).authors == (story(60).author,)


def test_a_standing_byline_is_learned_though_the_network_strays_from_it(monkeypatch):
    pages = [(Document(HOME, None, clock.now(), story_page(story(n)).encode()).parse(), None) for n in range(50)]
    read = learn.draft_by_network

    def straying(page, models, fetched_at):
        reading = read(page, models, fetched_at)
        article = reading.draft.article
        if article.day.toordinal() % 3 == 0:
            article = replace(article, authors=("Maud Fenwick",))
        return replace(reading, draft=replace(reading.draft, article=article))

    monkeypatch.setattr(learn, "draft_by_network", straying)
    assert learn.learn_from(pages, Models()).layouts[0].fields["authors"]
