"""Invented stories, and the pages of an invented news site."""

from dataclasses import dataclass
from datetime import date, timedelta
from html import escape
from json import dumps
from random import Random

PLACES = ["Harwick", "Eastfield", "Northgate", "Millbrook", "Stanmere", "Oakhollow", "Redcliffe", "Westmarsh"]
THINGS = ["footbridge", "library", "swimming pool", "bus station", "market hall", "sea wall", "clinic", "school"]
EVENTS = ["to reopen after repairs", "closed after inspection", "wins council funding", "plan goes to a vote"]
WRITERS = ["Nell Ashcombe", "Idris Vantongeren", "Bryony Tallack", "Corwin Adeyemi"]
SENTENCES = [
    "The council said on {weekday} that work on the {thing} in {place} would take about {n} weeks.",
    "Residents of {place} told a public meeting that they had waited {n} months for a decision on the {other}.",
    "A spokeswoman for the county said that the {other} had cost {n} thousand pounds more than officials expected.",
    "Police closed {n} roads around the {other} on {weekday} while engineers from {place} examined the site.",
    "The mayor of {place} told reporters that the government had promised money for the {thing} last year.",
    "Opposition councillors criticised the delay and called on {weekday} for an inquiry into the {other}.",
    "According to a report published on {weekday}, some {n} hundred people in {place} used the {other} each day.",
    "Union leaders in {place} warned that {n} workers at the {other} could strike if talks fail.",
]
JOB = [
    "We are looking for an experienced sales manager to join our growing team. You will be responsible for accounts.",
    "Requirements: a bachelor's degree, five years of experience, and excellent communication skills.",
    "We offer a competitive salary and benefits. To apply, send your resume. We are an equal opportunity employer.",
]
NEWEST = date(2024, 6, 30)


@dataclass(frozen=True)
class Story:
    path: str
    title: str
    day: date
    author: str
    paragraphs: tuple


def story(number, section="local", path=None):
    """Story 0 is the newest, and each is a day older than the last."""
    random = Random(number)
    place, thing = PLACES[number % 8], THINGS[number // 8 % 8]
    title = f"{place} {thing} {EVENTS[number // 64 % 4]}"

    def sentence(pattern):
        weekday = random.choice(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"])
        other, there = random.choice(THINGS), random.choice(PLACES)
        return pattern.format(weekday=weekday, thing=thing, other=other, place=there, n=random.randint(2, 90))

    sentences = list(map(sentence, random.sample(SENTENCES, 8)))
    paragraphs = tuple(" ".join(sentences[start : start + 2]) for start in range(0, 8, 2))
    path = path or f"/{section}/{title.lower().replace(' ', '-')}-{48210 + number}.html"
    return Story(path, title, NEWEST - timedelta(number % 5000), WRITERS[number % 4], paragraphs)


def frame(title, main, head="", sections=("local", "business")):
    menu = "".join(f'<li><a href="/{name}/">{name.title()}</a></li>' for name in sections)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)} | Harwick Courier</title>'
        f'{head}</head><body><header class="masthead"><a class="logo" href="/">Harwick Courier</a>'
        f'<nav class="main-nav"><ul class="menu">{menu}</ul></nav></header><main>{main}</main>'
        '<footer class="footer"><a href="/about">About us</a> | <a href="/privacy">Privacy</a>'
        "<p>© Harwick Courier. All rights reserved.</p></footer></body></html>"
    )


def story_markup(story, body=None, after=""):
    body = body or "".join(f"<p>{escape(text)}</p>" for text in story.paragraphs)
    return (
        f'<article><h1>{escape(story.title)}</h1><p class="byline">By <span class="author">{story.author}</span> · '
        f'<time datetime="{story.day}T09:30:00+01:00">{story.day.day} {story.day:%B %Y}</time></p>'
        f'<div class="story-body">{body}</div>{after}</article>'
    )


def story_page(story, body=None, after="", head=""):
    return frame(story.title, story_markup(story, body, after), head)


def list_markup(name, stories, next_page=None):
    items = "".join(
        f'<article class="teaser"><h2><a href="{each.path}">{escape(each.title)}</a></h2>'
        f'<p class="summary">{escape(each.paragraphs[0][:70])}…</p></article>'
        for each in stories
    )
    pager = f'<nav class="pagination"><a class="next" rel="next" href="{next_page}">Next page</a></nav>'
    return f'<h1>{name}</h1><div class="story-list">{items}</div>{pager if next_page else ""}'


def list_page(name, stories, next_page=None, head="", sections=("local", "business")):
    return frame(name, list_markup(name, stories, next_page), head, sections)


def text_page(title, paragraphs):
    return frame(
        title, f"<h1>{title}</h1><div class='content'>{''.join(f'<p>{text}</p>' for text in paragraphs)}</div>"
    )


def pager(path, current, pages):
    def address(number):
        return path if number == 1 else path.replace(".html", f"_{number}.html")

    links = [
        f'<span class="current">{n}</span>' if n == current else f'<a href="{address(n)}">{n}</a>'
        for n in range(1, pages + 1)
    ]
    onward = f'<a class="next" href="{address(current + 1)}">Next page</a>' if current < pages else ""
    return f'<div class="pagination">{" ".join(links)} {onward}</div>'


def paged_story(story):
    """The story over three pages, by path."""
    parts = [story.paragraphs[:2], story.paragraphs[2:3], story.paragraphs[3:]]
    return {
        story.path if number == 1 else story.path.replace(".html", f"_{number}.html"): story_page(
            story, "".join(f"<p>{text}</p>" for text in part), pager(story.path, number, 3)
        )
        for number, part in enumerate(parts, 1)
    }


def whole_site():
    """Two sections, one of them over three pages. Gives the pages by path, and the stories."""
    local = [story(number) for number in range(0, 30, 2)]
    business = [story(number, "business") for number in range(1, 11, 2)]
    pages = {each.path: story_page(each) for each in local + business}
    pages["/"] = list_page("Latest news", [local[0], business[0], local[1], business[1]])
    pages["/local/"] = list_page("Local", local[:5], "/local/page/2/")
    pages["/local/page/2/"] = list_page("Local", local[5:10], "/local/page/3/")
    pages["/local/page/3/"] = list_page("Local", local[10:])
    pages["/business/"] = list_page("Business", business)
    return pages, local + business


def redesigned_page(story):
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in story.paragraphs)
    return (
        f'<!doctype html><html lang="en"><title>{escape(story.title)} - The Courier</title><div id="app">'
        '<div class="top-bar"><a href="/">The Courier</a> <a href="/local/">Local</a></div><div class="columns">'
        f'<section class="post"><div class="post-head"><h1 class="headline">{escape(story.title)}</h1>'
        f'<div class="meta"><span class="writer">By {story.author}</span> <span class="date">Published '
        f'{story.day:%B} {story.day.day}, {story.day.year}</span></div></div><div class="post-text">{paragraphs}</div>'
        '</section><aside class="rail"><a href="/weather">Weather</a></aside></div>'
        '<div class="bottom">© The Courier</div></div></html>'
    )


def shell(title, data_path):
    script = f"fetch({dumps(data_path)}).then(r => r.text()).then(t => document.getElementById('app').innerHTML = t)"
    return frame(title, f'<div id="app"></div><script>{script}</script>', "<style>.gone {display: none}</style>")


CHALLENGE = "<title>Just a moment...</title><h1>courier.example</h1><p>Verify you are human. Ray ID: 8f3a1c9d2e</p>"
CONSENT = [
    "We and our partners store and access information on your device, and process personal data for advertising.",
    "You can accept all, or manage preferences at any time.",
]
WALLS = {
    "403": (403, {}, ""),
    "challenge": CHALLENGE,
    "consent": text_page("Your privacy", CONSENT),
    "unknown words": text_page("Hetkinen", ["Tarkistamme yhteyttäsi ennen kuin voit jatkaa sivustolle."]),
    "empty": (200, {}, ""),
    "empty body": "<!doctype html><html><body></body></html>",
    "to /consent": (302, {"Location": "/consent"}, ""),
    "to the home page": (302, {"Location": "/"}, ""),
    "to another site": (302, {"Location": "http://consent.example/"}, ""),
}
"""What may stand in a story's place."""
