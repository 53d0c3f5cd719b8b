"""The text is what a reader sees, or would unfold."""

import json
import random

import pytest
from newsroom import story, story_page

import newsloom
from newsloom.records import LineRole

URL = "https://courier.example/local/harwick-footbridge-48210.html"
STORY = story(0)
P = [f"<p>{text}</p>" for text in STORY.paragraphs]
SENTENCE = "The engineer in charge, {}, said that the work had been finished on time and within its budget."
ANSWERS = {
    "Who pays for the repairs?": "The county pays two thirds of the cost, and the town council has borrowed the rest.",
    "May cyclists cross?": "Yes, the deck has been widened so that two bicycles can pass each other safely.",
}


def read_with(markup):
    return newsloom.extract(story_page(STORY, "".join([*P[:2], markup, *P[2:]])), URL)


def added_by(markup):
    return [block.text for block in read_with(markup).blocks if block.text not in STORY.paragraphs]


def in_sentence(markup):
    return f"<p>{SENTENCE.format(markup)}</p>"


NAMES = [
    '<a href="/voss">Ada Voss<span class="sr-only"> (opens in a new tab)</span></a>',
    '<a href="/voss">Ada Voss<span class="u-visuallyHidden">, external</span></a>',
    '<a href="/voss">Ada Voss<i class="material-icons">open_in_new</i></a>',
    'Ada Voss<span style="position:absolute; left:-9999px">external</span>',
    'Ada Voss<span style="DISPLAY: none">copied from courier.example</span>',
    'Ada Voss<style>.k3x { display: none }</style><span class="k3x">copied from courier.example</span>',
    '<button aria-describedby="t">Ada Voss</button><span id="t" role="tooltip">Chief engineer since 2019</span>',
    '<a href="/voss">Ada Voss</a><span class="hover-card">Chief engineer since 2019</span>',
    '<a href="/voss">Ada Voss</a><span popover>Chief engineer since 2019</span>',
    '<span class="tooltip">Ada Voss<span class="tooltiptext">Chief engineer since 2019</span></span>',
    f'<span><a href="/voss">Ada Voss</a><span hidden>{"Chief engineer since 2019. " * 10}</span></span>',
    # These are shown.
    '<span class="md:inline hidden">Ada Voss</span>',
    '<span class="tooltip" title="Chief engineer">Ada Voss</span>',
    '<span class="overflow-hidden" style="font-size:0.9em">Ada Voss</span>',
    '<style>@media print { \n.name { display: none } }</style><span class="name">Ada Voss</span>',
]


@pytest.mark.parametrize("name", NAMES)
def test_a_sentence_has_only_its_shown_words(name):
    assert added_by(in_sentence(name)) == [SENTENCE.format("Ada Voss")]


def test_the_rest_of_a_paragraph_that_a_click_shows_is_kept():
    shown, rest = SENTENCE.format("Ada Voss"), "She thanked the town for its patience."
    assert added_by(f'<p>{shown} <span id="more" style="display:none">{rest}</span></p>') == [f"{shown} {rest}"]


def test_a_hidden_separator_still_parts_its_neighbours():
    markup = '<b>Ada Voss</b><span class="sr-only">: </span><b>chief engineer</b>'
    assert added_by(in_sentence(markup)) == [SENTENCE.format("Ada Voss: chief engineer")]


@pytest.mark.parametrize("attribute", ['class="sidenote"', 'class="footnote-content"', 'role="note"'])
def test_a_sidenote_follows_its_paragraph(attribute):
    note = "She has led the county's bridges department since the floods of 2019."
    assert added_by(in_sentence(f"Ada Voss<span {attribute}>{note}</span>")) == [SENTENCE.format("Ada Voss"), note]


@pytest.mark.parametrize("opening", ['<p style="display:none">', "<p hidden>", '<p class="sr-only">'])
def test_a_hidden_line_is_set_aside(opening):
    line = "The council had first announced the reopening for the spring, and then put it off twice."
    article = read_with(f"{opening}{line}</p>")

    assert article.body == "\n\n".join(STORY.paragraphs)
    assert [(block.role, block.text) for block in article.other_blocks] == [(LineRole.HIDDEN, line)]


SQUARE = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
FORMULAS = [
    SQUARE,
    '<span class="katex"><span><math><semantics><mi>x2</mi><annotation encoding="application/x-tex">x^2</annotation>'
    '</semantics></math></span><span class="katex-html" aria-hidden="true">x2</span></span>',
    f'<span class="MathJax_Preview">x^2</span><span class="MathJax"><nobr aria-hidden="true">x2</nobr>{SQUARE}</span>'
    '<script type="math/tex">x^2</script>',
    f'<mjx-container><mjx-math aria-hidden="true">x2</mjx-math><mjx-mml>{SQUARE}</mjx-mml></mjx-container>',
    '<span><span style="display:none"><math alttext="x^2"></math></span><img src="/x.svg" aria-hidden="true"></span>',
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_is_given_once(formula):
    assert added_by(in_sentence(formula)) == [SENTENCE.format("x^2")]


CODE = "span = 40\nload = 5"
NUMBERED_CODE = [
    f'<table><tr><td class="linenos"><pre>1\n2</pre></td><td><pre>{CODE}</pre></td></tr></table>',
    f'<div><div class="gutter"><pre>1\n2</pre></div><pre>{CODE}</pre></div>',
    f'<pre><code>{CODE}</code><ul class="pre-numbering"><li>1</li><li>2</li></ul></pre>',
    '<pre><span class="ln">1</span>span = 40\n<span style="user-select:none">2</span>load = 5</pre>',
]


@pytest.mark.parametrize("markup", NUMBERED_CODE)
def test_code_has_no_line_numbers(markup):
    assert added_by(markup) == [CODE]


def test_numbers_that_code_prints_are_kept():
    assert added_by(f"<pre>{CODE}</pre><pre>1\n2</pre>") == [CODE, "1\n2"]


FOLDS = [
    "<details><summary>{}</summary><p>{}</p></details>",
    "<details><summary>{}</summary>{}</details>",
    '<div class="accordion"><h2><button aria-expanded="false">{}</button></h2><div class="collapse">{}</div></div>',
    '<div class="faq-item"><h3>{}</h3><div style="display:none"><p>{}</p></div></div>',
    '<div class="panel"><h4><a data-toggle="collapse" href="#a">{}</a></h4><div class="collapse"><p>{}</p></div></div>',
]


@pytest.mark.parametrize("fold", FOLDS)
def test_folded_panels_are_read_under_their_questions(fold):
    markup = "".join(fold.format(*pair) for pair in ANSWERS.items())
    assert added_by(markup) == [text for pair in ANSWERS.items() for text in pair]


BUTTON = '<button class="read-more">Story continues</button>'
REST = f"<div hidden>{''.join(P[2:])}</div>"


@pytest.mark.parametrize("folded", [BUTTON + REST, REST + BUTTON])
def test_a_button_that_shows_the_rest_is_no_subheading(folded):
    assert newsloom.extract(story_page(STORY, P[0] + P[1] + folded), URL).body == "\n\n".join(STORY.paragraphs)


def test_a_teasers_link_is_no_toggle():
    teasers = "".join(
        f'<h2><a href="{each.path}">{each.title}</a></h2><div hidden><p>{each.paragraphs[0]}</p></div>'
        for each in map(story, range(1, 7))
    )
    assert len(newsloom.find_links(f"<h1>Local</h1><main>{teasers}</main>", "https://courier.example/").articles) == 6


def flight(*rows):
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(row)}])</script>" for row in rows)


def next_elements():
    children = [["$", "p", None, {"children": text}] for text in STORY.paragraphs]
    row = f"5:{json.dumps(['$', 'div', None, {'children': children}])}\n"
    return flight(row[:100], row[100:])


def next_text_row():
    html = "".join(P)
    fields = json.dumps({"title": STORY.title, "content": "$7"})
    return flight(f"7:T{len(html.encode()):x},{html}", f'8:["$","$L2",null,{{"post":{fields}}}]\n')


def nuxt_3():
    payload = json.dumps([{"data": 1}, {"title": 2, "content": 3}, STORY.title, "".join(P)])
    return f'<script type="application/json" id="__NUXT_DATA__">{payload}</script>'


def nuxt_2():
    state = f"{{id:a,title:{json.dumps(STORY.title)},content:{json.dumps(''.join(P))}}}"
    return f"<script>window.__NUXT__=(function(a){{return {{data:[{state}]}}}}(1));</script>"


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (f'<x-text><template shadowrootmode="open">{P[0]}<slot></slot></template>{"".join(P[1:])}</x-text>', ""),
        (
            f'{P[0]}<!--$?--><template id="B:0"></template><p>Loading the rest of the story</p><!--/$-->',
            f'<div hidden id="S:0">{"".join(P[1:])}</div>',
        ),
        *(("<div></div>", data()) for data in (next_elements, next_text_row, nuxt_3, nuxt_2)),
    ],
    ids=["shadow root", "streamed", "next elements", "next text row", "nuxt 3", "nuxt 2"],
)
def test_text_that_a_browser_would_put_in_place_is_read(body, after):
    assert newsloom.extract(story_page(STORY, body, after), URL).body == "\n\n".join(STORY.paragraphs)


def test_any_nesting_of_these_is_read_without_an_error():
    wrappers = [
        *(fold.replace("{}", "Why {number}?", 1).replace("{}", "{inner}") for fold in FOLDS),
        '<button class="toggle">{inner}</button><div hidden>{inner}.</div>',
        '<div aria-expanded="false">{inner}</div>',
        '<span class="sidenote">{inner}</span>',
        '<span class="tooltip">{inner}</span>',
        "<math><msup>{inner}<mn>2</mn></msup></math>",
        '<pre class="gutter">{number}</pre><pre>{inner}</pre>',
        '<x-text><template shadowrootmode="open"><slot>{inner}</slot></template>{inner}</x-text>',
        '<template id="B:{number}"></template><div hidden id="S:{number}">{inner}</div>',
        in_sentence("{inner}"),
    ]
    pieces = [*NAMES[:5], *FORMULAS, *NUMBERED_CODE, BUTTON, REST, '<iframe src="/video/1"></iframe>']
    chance = random.Random(0)
    for _ in range(150):
        markup = ""
        for _ in range(4):
            inner = markup + chance.choice(pieces)
            markup = chance.choice(wrappers).format(inner=inner, number=chance.randrange(3))
        assert read_with(markup).title == STORY.title
