import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import pytest
from newsroom import JOB, list_page, paged_story, redesigned_page, story, story_page

import newsloom
from newsloom import Template
from newsloom.extraction.by_network import draft_by_network
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records.blocks import Block, BlockKind, Span
from newsloom.templates.judge import judge
from newsloom.templates.tally import Outcome
from newsloom.templates.verify import Fit, read_with_template

HOME = "http://courier.example"
NOTICE = (
    "The Harwick Courier has reported on the county since 1887 and is owned by a trust that was set up to keep "
    "local reporting free of any party, company or church."
)


def dressed(each, number=0, more=""):
    """With furniture inside the body, a class of the story's own, and one that a build tool made."""
    paragraphs = [f"<p>{text}</p>" for text in each.paragraphs]
    teaser = f'<div class="read-more"><a href="/x{number}">Read more: {story(number + 99).title}</a></div>'
    html = story_page(each, "".join([*paragraphs[:2], teaser, more, *paragraphs[2:], f"<p>{NOTICE}</p>"]))
    return html.replace('"story-body"', f'"css-1x9f3k post-{number + 7000} story-body"')


@pytest.fixture(scope="module")
def template():
    return newsloom.learn_template((dressed(story(n), n), HOME + story(n).path) for n in range(50))


def read(html, template, **options):
    return read_with_template(Page.parse(html, HOME + story(60).path), template, Models(), **options)


def test_a_template_reads_every_field_and_leaves_out_what_recurs(template):
    wanted = story(60)
    article = newsloom.extract(dressed(wanted, 60), HOME + wanted.path, template=template)

    assert (article.title, article.authors, article.kind) == (wanted.title, (wanted.author,), "news")
    assert article.published == f"{wanted.day}T09:30:00+01:00"
    assert article.body == "\n\n".join(wanted.paragraphs)
    assert {article.evidence[name].supplier for name in ("title", "published", "authors", "body")} == {"template"}


def test_a_one_line_brief(template):
    brief = replace(story(61), paragraphs=("The bridge is closed.",))
    assert newsloom.extract(dressed(brief), template=template).body == "The bridge is closed."


def test_passing_names_stay_out_and_the_json_comes_back_whole(template):
    assert not re.search(r"css-|post-\d", template.to_json())
    assert template.site == "courier.example"
    assert "body" in template.to_dict()["layouts"][0]["frame"]
    template.save("site.json")
    assert Template.load("site.json") == template == pickle.loads(pickle.dumps(template))


def test_the_frame_picks_among_a_sites_layouts():
    pages = [((story_page, redesigned_page)[n % 2](story(n)), None) for n in range(50)]
    template = newsloom.learn_template(pages)

    assert len(template.layouts) == 2
    for page in (story_page, redesigned_page):
        article = newsloom.extract(page(story(70)), template=template)
        assert (article.body, article.evidence["body"].supplier) == ("\n\n".join(story(70).paragraphs), "template")


@pytest.mark.parametrize(
    "html",
    [
        redesigned_page(story(60)),
        list_page("Local", [story(number) for number in range(8)]),
        re.sub("<time.*</time>", "", dressed(story(60))),
        story_page(story(60), "".join(f'<p><a href="/{n}">{story(n).title}</a></p>' for n in range(9))),
    ],
    ids=["redesigned", "list", "without its time", "links for a body"],
)
def test_a_page_that_does_not_fit_goes_to_the_network(template, html):
    result = read(html, template)
    assert (result.fit, result.article) == (Fit.MISFIT, newsloom.extract(html, HOME + story(60).path))


def test_a_post_that_is_only_a_link_to_another_site_fits(template):
    link = '<p><a href="https://label.example/7">Hear the new record</a></p>'
    article = read(story_page(story(60), link), template).article

    assert (article.read_by, article.body) == ("template", "Hear the new record")


def test_a_story_that_moved_to_a_new_box_is_not_cut_short(template):
    first, *rest = (f"<p>{text}</p>" for text in story(60).paragraphs)
    result = read(story_page(story(60), first, f'<div class="story-text">{"".join(rest)}</div>'), template)

    assert result.fit is Fit.CONTRADICTED
    assert story(60).paragraphs[-1] in result.article.body


def test_the_roles_judge_boxes_that_learning_never_met(template):
    widget = '<div class="newsletter-signup"><a href="/join">Sign up for our newsletter</a></div>'
    quote = f'<div class="quotation"><p>{story(3).paragraphs[0]}</p></div>'
    body = read(dressed(story(60), more=widget + quote), template).article.body

    assert "newsletter" not in body
    assert story(3).paragraphs[0] in body


def test_lines_keep_their_roles_and_a_writers_list_of_links_stays(template):
    image = '<p><img src="/bridge.jpg" width="800" height="600"></p>'
    caption = "The footbridge on Monday. Photo: Nell Ashcombe"
    links = '<ul><li><a href="http://county.example/plan">Download the plan</a></li></ul>'
    article = read(dressed(story(60), more=f"{image}<p><em>{caption}</em></p>{links}"), template).article

    assert (article.read_by, article.images[0].caption) == ("template", caption)
    assert caption not in article.body
    assert "Download the plan" in article.body
    assert NOTICE in [block.text for block in article.other_blocks]


def test_a_credit_with_no_markup_is_read_by_its_label():
    def page(number):
        each = story(number)
        body = "".join(f"<p>{text}</p>" for text in [*each.paragraphs[: 2 + number % 3], f"Reporting by {each.author}"])
        return story_page(each, body).replace(f'By <span class="author">{each.author}</span> · ', "")

    written = Template.from_dict({"layouts": [{"body": ".story-body", "authors": "@label"}]})
    article = newsloom.extract(page(61), template=written)
    assert (article.authors, article.evidence["authors"].supplier) == ((story(61).author,), "template")


def test_kind_further_pages_and_paywalls_are_still_seen(template):
    job = replace(story(60), title="Sales manager", paragraphs=JOB)
    assert read(story_page(job), template).article.kind == newsloom.extract(story_page(job)).kind

    first = paged_story(story(60))[story(60).path]
    assert read(first, template).article.next_page.endswith("_2.html")

    offer = '<div class="paywall"><p>Subscribe to continue reading.</p></div>'
    assert read(story_page(story(60), f"<p>{story(60).paragraphs[0]}</p>", offer), template).article.paywalled


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_written_template_needs_only_a_body_and_its_word_stands(encoding):
    layout = {"body": ".story-body p:last-of-type", "source": None, "title": ".logo"}
    Path("own.json").write_text(json.dumps({"layouts": [layout]}), encoding)
    result = read(story_page(story(60)), Template.load("own.json"), compare=True)

    assert (result.article.title, result.article.body) == ("Harwick Courier", story(60).paragraphs[-1])
    assert result.article.authors == (story(60).author,)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "list of 'layouts'"),
        ({"layouts": [{"title": "h1"}]}, "'body' selector"),
        ({"layouts": [{"body": "div["}]}, "invalid CSS selector"),
        ({"layouts": [{"body": "p", "titel": "h1"}]}, "unknown key 'titel'"),
        ({"layouts": [{"body": [3]}]}, "list of texts"),
        ({"layouts": [{"body": "p", "frame": {"body": 1}}]}, "'frame'"),
        ({"layouts": [{"body": "p", "required": ["title"]}]}, "no selector"),
        ({"format": 3, "layouts": [{"body": "p"}]}, "upgrade"),
    ],
)
def test_a_bad_template_is_refused_with_the_cause(data, cause):
    with pytest.raises(newsloom.InputError, match=cause):
        Template.from_dict(data)


@pytest.mark.parametrize("selector", ["html", "body", "*", "img", "a"])
def test_any_selector_gives_an_article(selector):
    layout = {"body": selector, "title": selector, "authors": selector, "pictures": selector, "context": selector}
    article = newsloom.extract(story_page(story(0)), template=Template.from_dict({"layouts": [layout]}))
    assert story(0).paragraphs[0] in article.body


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([(story_page(story(n)), None) for n in range(5)], "at least 10"),
        ([(story_page(story(0)), None)] * 50, "there are 1"),
        ([(list_page(f"List {n}", [story(n + k) for k in range(9)]), None) for n in range(20)], "no layout|at least"),
    ],
    ids=["few", "copies", "lists"],
)
def test_no_template_comes_of_too_little(pages, cause):
    with pytest.raises(newsloom.TemplateError, match=cause):
        newsloom.learn_template(pages)


def test_a_template_of_the_first_format_still_reads():
    template = Template.load(Path(__file__).parent / "formats" / "template-1.json")
    article = newsloom.extract(dressed(story(60)), template=template)
    assert (article.body, article.evidence["body"].supplier) == ("\n\n".join(story(60).paragraphs), "template")


@pytest.mark.parametrize(("host", "outcome"), [("files.example", Outcome.AGREED), ("courier.example", Outcome.LOST)])
def test_a_writers_list_that_the_network_lacks_does_not_count_against_the_template(template, host, outcome):
    url = HOME + story(60).path
    by_network = draft_by_network(Page.parse(story_page(story(60)), url), Models(), None).draft
    items = [story(number).paragraphs[0] for number in range(5)]
    bullets = [Block(BlockKind.BULLET, text, spans=(Span(0, 4, f"http://{host}/1"),)) for text in items]
    fuller = replace(by_network.article, blocks=(*by_network.article.blocks, *bullets))

    assert judge(template.layouts[0], replace(by_network, article=fuller), by_network)["body"] is outcome
