"""The second stage: stray lines leave the body with their roles, and lost ones come back."""

import numpy as np
import pytest
from newsroom import frame, story, story_page

import newsloom
from newsloom.evaluation.blocks import block_hash, block_texts
from newsloom.evaluation.cleanness import Faults, faults_of
from newsloom.extraction import by_network
from newsloom.extraction.body.clusters import may_be_body
from newsloom.extraction.body.foreign import without_other_articles
from newsloom.extraction.body.roles import with_roles
from newsloom.extraction.selection import SelectedBody
from newsloom.models import Models, save_weights
from newsloom.models.content import Head
from newsloom.page import Page
from newsloom.records import Evidence, LineRole, Supplier

URL = "https://courier.example/local/harwick-footbridge-48210.html"
STORY = story(0)
OTHER = story(1)
P = [f"<p>{text}</p>" for text in STORY.paragraphs]
TEXT = "\n\n".join(STORY.paragraphs)
PROMO = "Subscribe to our morning newsletter and follow us on Facebook for more local news."


def read(*parts, after="", **options):
    return newsloom.extract(story_page(STORY, "".join(parts), after), URL, **options)


@pytest.mark.parametrize(
    ("line", "role"),
    [
        (PROMO, LineRole.PROMO),
        ("Nell Ashcombe is a reporter who covers transport. She can be reached at nell@courier.example.", LineRole.BIO),
        (
            "Copyright 2024 The Courier. All rights reserved. It may not be republished or redistributed.",
            LineRole.LEGAL,
        ),
    ],
)
def test_a_stray_line_that_is_marked_up_like_the_text_is_set_aside(line, role):
    article = read(*P, f"<p>{line}</p>")

    assert article.body == TEXT
    assert (role, line) in [(block.role, block.text) for block in article.other_blocks]


def test_a_plain_line_under_an_image_is_its_caption():
    paragraphs = [
        "记者从市交通局获悉，跨江步行桥经过八个月的维修，已于昨天上午重新向市民开放，桥面和栏杆全部更换一新。",
        "这座桥建于上世纪八十年代，每天有近两万人通行。封闭期间，两岸居民只能绕行三公里外的公路桥。",
        "市交通局表示，今后每年将对桥梁进行一次全面检测，并在桥头增设无障碍电梯，预计明年春天完工。",
    ]
    first, *rest = (f"<p>{text}</p>" for text in paragraphs)
    picture = (
        '<p align="center"><img src="/a/1.jpg" width="800" height="533"></p><p align="center">市民走过新桥。林岚 摄</p>'
    )
    title = "跨江步行桥重新开放"
    article = newsloom.extract(
        frame(title, f"<h1>{title}</h1><div class='con'>{first}{picture}{''.join(rest)}</div>"), URL
    )

    assert article.body == "\n\n".join(paragraphs)
    assert [image.caption for image in article.images] == ["市民走过新桥。林岚 摄"]
    assert LineRole.CAPTION not in [block.role for block in article.other_blocks]


def test_the_standfirst_is_the_summary():
    standfirst = "Walkers can cross the river again after eight months of repairs"
    html = story_page(STORY).replace("</h1>", f'</h1><p class="standfirst">{standfirst}</p>')
    article = newsloom.extract(html, URL)

    assert (article.summary, article.body) == (standfirst, TEXT)


def test_the_next_article_of_an_endless_scroll_is_left_out():
    def section(each):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in each.paragraphs)
        return f'<div class="post"><h1>{each.title}</h1><div class="post-text">{text}</div></div>'

    assert newsloom.extract(frame(STORY.title, section(STORY) + section(OTHER)), URL).body == TEXT


def test_a_section_under_an_h1_stays():
    article = read(*P[:2], "<h1>What happens next</h1>", *P[2:])
    assert all(paragraph in article.body for paragraph in STORY.paragraphs)


@pytest.mark.parametrize("opening", ['<div role="dialog">', '<div id="CookieBanner">'])
def test_a_consent_dialog_does_not_hide_a_brief(opening):
    notice = "".join(
        f"<p>We and our {number} partners keep information on your device, to measure the audience of adverts, "
        "to develop our products and to choose what is shown to you.</p>"
        for number in range(200, 206)
    )
    html = story_page(STORY, "".join(P[:2])).replace("<body>", f"<body>{opening}{notice}</div>")

    assert opening in html
    assert newsloom.extract(html, URL).body == "\n\n".join(STORY.paragraphs[:2])


def boxed(markup):
    """A body as a template selects it: every line of one box, in a graph of that box alone."""
    source = Page.parse(frame(STORY.title, f"<h1>{STORY.title}</h1><div id='text'>{markup}</div>"), URL).source
    page = Page(source, source.root.select("h1,#text"))
    lines = may_be_body(page).nonzero()[0][1:]
    body = with_roles(page, SelectedBody(lines, (), Evidence(Supplier.TEMPLATE, 1.0)), Models())
    return [page.graph.text(node) for node in page.graph.line_nodes[body.lines]]


def test_a_templates_body_loses_its_stray_lines_too():
    assert boxed("".join(P) + f"<p>{PROMO}</p>") == list(STORY.paragraphs)


def test_no_body_is_emptied():
    assert boxed(f"<p>{PROMO}</p>") == [PROMO]


def test_what_a_users_network_takes_for_body_stays(tmp_path, monkeypatch):
    shipped = Models().content
    bias = shipped["heads.out.bias"].copy()
    bias[Head.BODY] += 12
    save_weights(tmp_path / "content.npz", {**shipped, "heads.out.bias": bias})
    line = "What do you make of the new bridge? Let us know in the comments, and share this story with your friends."

    assert line not in read(*P, f"<p>{line}</p>").body
    assert line in read(*P, f"<p>{line}</p>", models=tmp_path).body
    monkeypatch.setattr(by_network, "is_shipped", lambda _: True)
    assert line not in read(*P, f"<p>{line}</p>", models=tmp_path).body


FIRST = "The council met on Tuesday and agreed to pay for a second ferry crew."
LABELLED = {FIRST: LineRole.TEXT, "Boats will run all winter.": LineRole.NOTE, "Read more": LineRole.PROMO}


@pytest.mark.parametrize(
    ("body", "faults"),
    [
        (FIRST, Faults([], [])),
        (f"1. {FIRST.upper()}\nBoats will run all winter", Faults([], [])),
        (FIRST.replace("Tuesday", "Tuesday [a]"), Faults([], [])),
        (f"{FIRST}\nRead more", Faults([], ["read more"])),
        (f"{FIRST}\n{FIRST}", Faults([], [FIRST.lower().rstrip(".")])),
        ("The council met on Tuesday and agreed to", Faults([FIRST], [])),
    ],
)
def test_the_measure_finds_missing_and_stray_text(body, faults):
    texts = block_texts("".join(f"<p>{text}</p>" for text in LABELLED).encode())
    assert faults_of(body, [(block_hash(text), role) for text, role in LABELLED.items()], texts) == faults


def test_every_entry_of_a_live_blog_is_kept():
    headings = ["Crowds gather early", "Ribbon is cut", "First cyclists cross", "Mayor thanks the builders"]
    texts = [*STORY.paragraphs[1:], *OTHER.paragraphs][: len(headings)]
    entries = "".join(
        f'<section class="update"><div>1{number}:05</div><h3>{heading}</h3><div><p>{text}</p></div></section>'
        for number, (heading, text) in enumerate(zip(headings, texts, strict=True))
    )
    markup = (
        f'<article><h1>{STORY.title}</h1><div class="intro">{P[0]}</div><div class="feed">{entries}</div></article>'
    )
    body = newsloom.extract(frame(STORY.title, markup), URL).body

    assert [part for part in (*headings, *texts) if part not in body] == []


def linked_items(*texts):
    return "".join(f'<li><a href="/page/{number}">{text}</a></li>' for number, text in enumerate(texts))


def test_code_stays_whatever_it_says():
    code = 'newsletter.subscribe("Follow us on Facebook and sign up for more news")'
    assert code in boxed(f"{''.join(P)}<pre>{code}</pre>")


@pytest.mark.parametrize(
    ("introduction", "links"),
    [
        ("The engineers have handed the council these documents:", ["Load test", "Repair bill", "Read me first"]),
        ("工程师已向市议会提交了下列三份材料：", ["荷载试验", "维修账单", "下载全文"]),
    ],
)
def test_a_list_of_links_that_the_text_introduces_stays(introduction, links):
    lines = boxed(f"{P[0]}{P[1]}<p>{introduction}</p><ul>{linked_items(*links)}</ul>{''.join(P[2:])}")
    assert lines == [*STORY.paragraphs[:2], introduction, *links, *STORY.paragraphs[2:]]


def test_a_list_of_the_text_keeps_all_its_items():
    items = f"<li>{OTHER.paragraphs[1]}</li><li>{OTHER.paragraphs[2]}</li>{linked_items('Download the timetable')}"
    assert "Download the timetable" in boxed(f"{''.join(P)}<ul>{items}</ul>")


def test_a_list_of_related_articles_still_goes():
    teasers = linked_items(OTHER.title, story(2).title)
    assert boxed(f"{''.join(P)}<p>Read more:</p><ul>{teasers}</ul>") == list(STORY.paragraphs)


def test_an_article_inside_a_list_item_still_loses_its_stray_lines():
    assert boxed(f"<ul><li>{''.join(P)}<p>{PROMO}</p></li></ul>") == list(STORY.paragraphs)


def test_the_short_last_answer_of_an_accordion_stays():
    answers = {
        "Who may use the bridge?": "Walkers and cyclists may, but motorcycles must take the road bridge.",
        "Is there a toll?": "No, crossing is free at all hours.",
        "Will it close again?": "Not before 2040.",
    }
    folds = (f"<details><summary>{question}</summary><p>{text}</p></details>" for question, text in answers.items())
    assert read(*P, *folds).body.endswith("Will it close again?\n\nNot before 2040.")


@pytest.mark.parametrize(
    "lines",
    [
        ["Date: Sunday 9 March", "Time: 1pm to 4pm", "Place: the east bank"],
        ["时间：3月9日下午1:00", "地点：东岸广场"],
        [
            "Ida Thorne is an engineer who has looked after the county's bridges for thirty years and has written two "
            "books about them, and she said on Monday that she had never seen rust as deep as that under the east span."
        ],
    ],
)
def test_closing_lines_that_read_like_a_byline_or_a_biography_stay(lines):
    assert boxed("".join(P) + "".join(f"<p>{line}</p>" for line in lines)) == [*STORY.paragraphs, *lines]


def test_a_second_headline_that_ends_the_body_is_left_out():
    def section(title, text):
        return f'<article><h1>{title}</h1><div class="text">{text}</div></article>'

    page = Page.parse(frame(STORY.title, section(STORY.title, "".join(P)) + section(OTHER.title, "<p>Soon.</p>")))
    texts = [page.graph.text(node) for node in page.graph.line_nodes]
    own = [line for line, text in enumerate(texts) if text in STORY.paragraphs]
    body = SelectedBody(np.array([*own, texts.index(OTHER.title)]), (), Evidence(Supplier.NETWORK, 1))

    assert without_other_articles(page, body).lines.tolist() == own


def test_the_links_and_code_that_close_a_short_notice_are_text():
    lines = ["Source archive", "List of changes", "To install it:", "pip install harbour==2.4.1"]
    html = (
        '{}<ul><li><a href="https://files.example/2.4.1">{}</a></li><li><a href="https://bugs.example/2.4.1">{}</a></li>'
        "<li>{}</li></ul><figure><pre><code>{}</code></pre></figure>"
    ).format("<p>This is the third release of the Harbour 2.4 series. It mends a few small faults.</p>", *lines)

    body = read(html).body

    assert [line for line in lines if line not in body] == []


@pytest.mark.parametrize(
    "note",
    [
        "An earlier version of this story named the wrong street.",
        "This article has been retracted. It did not meet our standards, and we apologise to our readers.",
        "In einer früheren Version dieses Artikels stand ein falscher Name. Wir bitten um Entschuldigung.",
        "更正：本文此前将开通日期误写为五月一日，特此向读者致歉。",
    ],
)
@pytest.mark.parametrize("markup", ["<p>{}</p>", '<div class="footnote"><p><em>{}</em></p></div>'])
def test_a_correction_stays_in_the_body(note, markup):
    assert note in read(*P, markup.format(note)).body
