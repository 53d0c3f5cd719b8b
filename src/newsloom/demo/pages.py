"""Lays out the demonstration paper, with the menus, promotions and adverts that a real site has."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from newsloom.demo.stories import Story, edition, parts

_PAPER = "Harwick Courier"
_SECTIONS = ("local", "zh")
_ADVERT_PATH = "/local/story-48099.html"
_STORIES_A_PAGE = 10
_STYLE = (
    "body{font:17px/1.5 Georgia,serif;max-width:42em;margin:auto;padding:1em}"
    "header,footer{border:solid #999;border-width:1px 0;padding:.6em 0}nav a{margin-right:1em}.logo{font-size:2em}"
)


def site(origin: str, now: datetime, *, is_later: bool) -> dict[str, str]:
    """Every page, by its path."""
    stories = edition(now, is_later=is_later)
    pages = {story.path: _story_page(story, stories[0]) for story in stories}
    pages[_ADVERT_PATH] = _advert_page()
    advert_entry = _entry(_ADVERT_PATH, parts()["advert"]["title"], parts()["advert"]["paragraphs"][0])
    pages["/"] = _frame("Latest news", "en", _entries(stories[:_STORIES_A_PAGE]) + advert_entry)
    for section in _SECTIONS:
        pages |= _section_pages(section, [story for story in stories if story.section == section])
    pages["/feed.xml"] = _feed(origin, stories[:_STORIES_A_PAGE])
    return pages


def _frame(title: str, language: str, main: str) -> str:
    menu = "".join(f'<a href="/{section}/">{parts()[section]["name"]}</a>' for section in _SECTIONS)
    return (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8"><title>{title} | {_PAPER}</title>'
        f'<meta property="og:site_name" content="{_PAPER}"><style>{_STYLE}</style>'
        '<link rel="alternate" type="application/atom+xml" href="/feed.xml"></head><body>'
        f'<header><a class="logo" href="/">{_PAPER}</a><nav class="menu">{menu}</nav></header><main>{main}</main>'
        f'<footer class="footer">The {_PAPER} is an invented paper for trying newsloom.</footer></body></html>'
    )


def _story_page(story: Story, newest: Story) -> str:
    words = parts()[story.section]
    shown_date = words["date"].format(day=story.published)
    paragraphs = "".join(f"<p>{text}</p>" for text in story.paragraphs)
    main = (
        f'<article><h1>{story.title}</h1><p class="byline">{words["byline"]} · '
        f'<time datetime="{story.published.isoformat()}">{shown_date}</time></p>'
        f'<div class="story-body">{paragraphs}</div></article>'
        f'<aside class="related">Latest: <a href="{newest.path}">{newest.title}</a></aside>'
    )
    return _frame(story.title, words["language"], main)


def _advert_page() -> str:
    advert = parts()["advert"]
    paragraphs = "".join(f"<p>{text}</p>" for text in advert["paragraphs"])
    return _frame(advert["title"], "en", f'<h1>{advert["title"]}</h1><div class="content">{paragraphs}</div>')


def _section_pages(section: str, stories: Sequence[Story]) -> dict[str, str]:
    words = parts()[section]
    pages = {}
    path = f"/{section}/"
    for number, start in enumerate(range(0, len(stories), _STORIES_A_PAGE), 1):
        end = start + _STORIES_A_PAGE
        next_path = f"/{section}/page/{number + 1}/"
        main = f"<h1>{words['name']}</h1>{_entries(stories[start:end])}"
        if end < len(stories):
            main += f'<nav class="pagination"><a rel="next" href="{next_path}">{words["next_page"]}</a></nav>'
        pages[path] = _frame(words["name"], words["language"], main)
        path = next_path
    return pages


def _entries(stories: Sequence[Story]) -> str:
    return "".join(_entry(story.path, story.title, story.paragraphs[0]) for story in stories)


def _entry(path: str, title: str, text: str) -> str:
    return f'<article class="teaser"><h2><a href="{path}">{title}</a></h2><p class="summary">{text[:70]}…</p></article>'


def _feed(origin: str, stories: Sequence[Story]) -> str:
    entries = "".join(
        f'<entry><id>{origin}{story.path}</id><title>{story.title}</title><link href="{origin}{story.path}"/>'
        f"<published>{story.published.isoformat()}</published><updated>{story.changed.isoformat()}</updated></entry>"
        for story in stories
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{_PAPER}</title>{entries}</feed>'
