"""Makes new pages from those with labelled line roles, for what these seldom show.

On most pages the markup alone gives a stray line away, so a network would never learn its wording; and few labelled
articles are live blogs, lists in boxes or official notices.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from random import Random

from turbohtml import Element

from newsloom.evaluation.blocks import NEEDED, LabelledPage, block_hash
from newsloom.page import Page
from newsloom.records import LineRole
from newsloom.training.written import LINK, without_links, written_lines

# How often each change is made.
_BRIEF_RATE = 0.15
_BOXES_RATE = 0.15
_CLOSING_APART_RATE = 0.15
_SIGNATURE_RATE = 0.08
_PASSAGE_RATE = 0.3
_LOOSE_TEXT_RATE = 0.15
_POST_RATE = 0.08
_GALLERY_RATE = 0.06
_FOREIGN_BOXES_RATE = 0.12
_NEXT_ARTICLE_RATE = 0.06
_CONSENT_RATE = 0.05
_OWN_STRAY_RATE = 0.4
_WRITTEN_RATES = {
    "text": 0.5,
    "promo": 0.6,
    "bio": 0.25,
    "legal": 0.15,
    "byline": 0.15,
    "caption": 0.25,
    "advert": 0.05,
}

_MIN_PARAGRAPHS = 3
_MIN_PROSE_CHARS = 40
_HEADING_CHARS = 24
_MAX_CLAUSE_CHARS = 70
_CLAUSE_END = re.compile(r"[,.;，。；]")
_TOLD_BY_WORDING = {LineRole.BIO, LineRole.LEGAL}
"""A promotion may be a bare headline, which only its link tells from a subheading."""
_BOX_WORDS = "entry item card post block update section pick slide row unit module live list step panel part"
_ARTICLE_WORDS = "article entry story post"
_CLOSING_WORDS = "end rest more continued bottom after second last extra outro"


@dataclass(frozen=True)
class Donor:
    """The texts of another article in the same language."""

    site: str | None
    headline: str
    name: str
    paragraphs: Sequence[str]

    def fill(self, written: str, site: str | None) -> str:
        """A written line with its blanks filled, as it might stand on a page of `site`."""
        return written.format(headline=self.headline, name=self.name, outlet=(site or "").partition(".")[0].title())


def donors_by_language(
    pages: Sequence[LabelledPage], texts: Sequence[Mapping[str, str]]
) -> dict[str | None, list[Donor]]:
    """`texts` has each page's blocks."""
    donors: dict[str | None, list[Donor]] = {page.row.language: [] for page in pages}
    for labelled, blocks in zip(pages, texts, strict=True):
        if donor := _donor_of(labelled, blocks):
            donors[labelled.row.language].append(donor)
    return donors


def _donor_of(labelled: LabelledPage, blocks: Mapping[str, str]) -> Donor | None:
    """None if the page has no headline or too little text."""
    headlines = [blocks[key] for key, role in labelled.roles if role is LineRole.HEADLINE]
    paragraphs = [blocks[key] for key, role in labelled.roles if role is LineRole.TEXT]
    paragraphs = [text for text in paragraphs if len(text) >= _MIN_PROSE_CHARS]
    if not headlines or len(paragraphs) < _MIN_PARAGRAPHS:
        return None
    names = labelled.row.labels.get("authors") or [_heading_from(paragraphs[-1]).title()[:12]]
    return Donor(labelled.row.site, max(headlines, key=len), names[0], paragraphs)


def _heading_from(paragraph: str) -> str:
    """Some words of the paragraph, which stand in for a subheading that is about it."""
    if " " not in paragraph[:_HEADING_CHARS]:
        return re.sub(r"\W", "", paragraph)[2:10]
    return " ".join(re.findall(r"\w+", paragraph)[2:6]).capitalize()


class RoleAlteration:
    """One random set of changes to a page. `roles` and `blocks` gain the lines that are added."""

    def __init__(self, labelled: LabelledPage, blocks: Mapping[str, str], donor: Donor, random: Random) -> None:
        self.roles = list(labelled.roles)
        self.blocks = dict(blocks)
        self.set_apart: set[str] = set()
        """The hashes of the article's own lines that now stand where the content network may well lose them."""
        self._row = labelled.row
        self._donor = donor
        self._random = random
        self._page = Page.parse(labelled.row.html(), labelled.row.url)
        self._paragraphs = self._find_paragraphs()

    def apply(self) -> Page | None:
        """The changed page; None if its text is not in paragraphs that can be moved."""
        container = self._paragraphs[0].parent if len(self._paragraphs) >= _MIN_PARAGRAPHS else None
        if not isinstance(container, Element) or container.tag not in {"div", "article", "section"}:
            return None
        if self._happens(_NEXT_ARTICLE_RATE):
            self._add_next_article(container)
        elif self._happens(_FOREIGN_BOXES_RATE):
            self._add_foreign_boxes(container)

        if self._happens(_BOXES_RATE):
            self._move_into_boxes(container)
        elif self._happens(_CLOSING_APART_RATE):
            self._move_closing_apart(container)
        elif self._happens(_BRIEF_RATE):
            self._take_paragraphs(self._random.randint(1, 2))
        if self._happens(_POST_RATE):
            self._add_post()
        if self._happens(_GALLERY_RATE):
            self._add_gallery()
        if self._happens(_CONSENT_RATE):
            self._add_consent_notice()
        if self._happens(_PASSAGE_RATE):
            self._add_passage()
        if self._happens(_LOOSE_TEXT_RATE):
            self._add_loose_text()
        self._add_strays()
        if self._happens(_SIGNATURE_RATE):
            self._add_signature()
        return Page(self._page.source)

    def _find_paragraphs(self) -> list[Element]:
        """The elements of the text's lines, in the container that has the most of them."""
        graph = self._page.graph
        text_keys = {key for key, role in self.roles if role is LineRole.TEXT}
        by_container: dict[int, list[Element]] = {}
        for node in graph.line_nodes.tolist():
            if graph.is_loose_text[node] or block_hash(graph.text(node)) not in text_keys:
                continue
            element = graph.elements_of(node)[0]
            if element.tag in {"p", "div", "section"}:
                by_container.setdefault(graph.parent.item(node), []).append(element)
        return max(by_container.values(), key=len, default=[])

    def _happens(self, rate: float) -> bool:
        return self._random.random() < rate

    def _line(self, text: str, role: LineRole) -> str:
        """Labels a new line, and gives its text as HTML."""
        self.blocks[block_hash(text)] = text
        self.roles.append((block_hash(text), role))
        if role in NEEDED or role is LineRole.EMBED:
            self.set_apart.add(block_hash(text))
        return escape(text)

    def _written(self, kind: str) -> str | None:
        lines = written_lines(kind, self._row.language)
        if not lines:
            return None
        return self._donor.fill(self._random.choice(lines), self._row.site)

    def _paragraph(self, html: str) -> str:
        """Marked up like the body's own paragraphs."""
        model = self._random.choice(self._paragraphs)
        classes = escape(model.attr("class") or "")
        return f'<{model.tag} class="{classes}" style="{escape(model.attr("style") or "")}">{html}</{model.tag}>'

    def _box(self, html: str, name: str = "", tag: str = "div") -> str:
        return f'<{tag} class="{name or self._box_name()}">{html}</{tag}>'

    def _box_name(self) -> str:
        return "-".join(self._random.sample(_BOX_WORDS.split(), self._random.randint(1, 2)))

    def _image(self) -> str:
        return f'<img src="/media/{self._random.randrange(10**6)}.jpg" width="800" height="533">'

    def _take_paragraphs(self, keep: int) -> list[Element]:
        """Takes the later paragraphs out of the page, with all that stands between them."""
        taken = self._paragraphs[keep:]
        self._paragraphs = self._paragraphs[:keep]
        following = list(self._paragraphs[-1].next_siblings)
        if taken[-1] in following:
            for node in following[: following.index(taken[-1]) + 1]:
                node.extract()
        self.set_apart.update(block_hash(paragraph.text) for paragraph in taken)
        return [paragraph.extract() for paragraph in taken]

    def _cards(self, cards: Sequence[tuple[str, str]]) -> str:
        """Boxes of one design, each with its top and its text."""
        tag = self._random.choice(["div", "div", "article", "section", "li"])
        name = self._box_name()
        image = self._box(self._image(), f"{name}-media") if self._happens(0.3) else ""
        top_tag = self._random.choice(["div", "header"])
        boxes = "".join(
            self._box(self._box(top, f"{name}-top", top_tag) + image + self._box(text, f"{name}-text"), name, tag)
            for top, text in cards
        )
        if tag == "li":
            return self._box(boxes, tag="ol")
        return self._box(boxes) if self._happens(0.6) else boxes

    def _clock(self) -> str:
        return f"{self._random.randrange(24):02}:{self._random.randrange(60):02}"

    def _move_into_boxes(self, container: Element) -> None:
        """As in a live blog or a list article."""
        taken = self._take_paragraphs(self._random.randint(1, 2))
        per_box = self._random.randint(1, 3)
        is_live = self._happens(0.5)
        heading_tag = self._random.choice(["h2", "h3"])
        has_headings = not is_live or self._happens(0.7)
        cards = []
        for number, start in enumerate(range(0, len(taken), per_box), 1):
            texts = [paragraph.text for paragraph in taken[start : start + per_box]]
            top = f"<span>{self._line(self._clock() if is_live else str(number), LineRole.NOTE)}</span>"
            if has_headings:
                top += f"<{heading_tag}>{self._line(_heading_from(texts[0]), LineRole.SUBHEADING)}</{heading_tag}>"
            cards.append((top, "".join(f"<p>{escape(text)}</p>" for text in texts)))
        container.insert_adjacent_html("afterend", self._cards(cards))

    def _add_foreign_boxes(self, container: Element) -> None:
        """Readers' comments and teasers, which are boxed much as a live blog's entries are."""
        comment_words = written_lines("comment", self._row.language)
        are_comments = bool(comment_words) and self._happens(0.5)
        role = LineRole.COMMENT if are_comments else LineRole.BOILERPLATE
        cards = []
        for number, text in enumerate(self._donor.paragraphs[: self._random.randint(2, 5)]):
            html = f"<p>{self._line(text, role)}</p>"
            if are_comments:
                top = self._line(f"{self._donor.name} {self._clock()}", role)
                reply = self._line(comment_words[1], role)
                if self._happens(0.7):
                    html += f'<a href="#reply">{reply}</a>'
            else:
                top = f'<h3><a href="/news/{number}">{self._line(_heading_from(text), role)}</a></h3>'
            cards.append((top, html))
        heading = f"<h3>{self._line(comment_words[0], role)}</h3>" if are_comments else ""
        container.insert_adjacent_html("afterend", self._box(heading + self._cards(cards)))

    def _move_closing_apart(self, container: Element) -> None:
        [closing] = self._take_paragraphs(len(self._paragraphs) - 1)
        promo = self._written("promo")
        between = self._box(self._stray(promo, LineRole.PROMO), "newsletter") if promo and self._happens(0.6) else ""
        heading = self._written("newsletter") if self._happens(0.5) else None
        if heading:
            title, button = (self._line(part, LineRole.PROMO) for part in heading.split("|"))
            between = self._box(f"<h4>{title}</h4><form><input><button>{button}</button></form>", "signup")
        name = "-".join(self._random.choice(words.split()) for words in (_ARTICLE_WORDS, _CLOSING_WORDS))
        closing_box = self._box(self._box(f"<p>{escape(closing.text)}</p>"), name)
        container.insert_adjacent_html("afterend", between + closing_box)

    def _add_next_article(self, container: Element) -> None:
        """As an endless scroll does."""
        tag = self._random.choice(["h1", "h1", "h2"])
        top = f"<{tag}>{self._line(self._donor.headline, LineRole.PROMO)}</{tag}>"
        top += f"<div>{self._line(f'{self._donor.name} 2024-05-14 {self._clock()}', LineRole.BYLINE)}</div>"
        texts = "".join(self._paragraph(self._line(text, LineRole.BOILERPLATE)) for text in self._donor.paragraphs[:8])
        article = self._box(top + self._box(texts, escape(container.attr("class") or ""), container.tag), tag="article")
        (container.closest("article") or container).insert_adjacent_html("afterend", article)

    def _add_consent_notice(self) -> None:
        lines = written_lines("consent", self._row.language) or written_lines("consent", "en")
        texts = "".join(f"<p>{self._line(line, LineRole.LEGAL)}</p>" for line in lines)
        body = self._page.source.root.find("body")
        if body is not None:
            body.insert_adjacent_html(self._random.choice(["afterbegin", "beforeend"]), self._box(self._box(texts)))

    def _add_post(self) -> None:
        """A quoted post in a widget of the site's own, and not in the usual `blockquote`."""
        name = self._random.choice(
            ["tweet", "twitter-embed", "social-embed", "embedded-post", "instagram-post", "toot"]
        )
        author = self._line(f"{self._donor.name} @{self._random.choice(_BOX_WORDS.split())}", LineRole.EMBED)
        text = self._line(self._donor.paragraphs[-1][:200], LineRole.EMBED)
        post = self._box(author, f"{name}-author") + self._box(text, f"{name}-text")
        url = f"https://social.example/user/status/{self._random.randrange(10**9)}"
        time = self._line(f"{self._clock()} · 2024-05-14", LineRole.EMBED)
        if self._happens(0.5):
            post = f'<a href="{url}">{post}</a>'
        self._add_between(self._box(post + self._box(f'<a href="{url}">{time}</a>', f"{name}-footer"), name))

    def _add_gallery(self) -> None:
        """Another article's slides, whose captions are sentences."""
        heading = f'<h3><a href="/photos/1">{self._line(self._donor.headline, LineRole.PROMO)}</a></h3>'
        name = self._box_name()
        captions = sorted(self._donor.paragraphs, key=len)[: self._random.randint(2, 4)]
        slides = [self._box(f"{self._image()}<p>{self._line(text, LineRole.CAPTION)}</p>", name) for text in captions]
        self._add_between(self._box(heading + "".join(slides)))

    def _add_signature(self) -> None:
        signature = self._written("signature")
        if signature is None:
            return
        align = self._random.choice(["right", "right", "left"])
        html = ""
        for line in signature.splitlines():
            self._line(without_links(line), LineRole.TEXT)
            linked = LINK.sub(
                rf'<a href="/files/1.{self._random.choice(["pdf", "docx", "xlsx"])}">\1</a>', escape(line)
            )
            html += f"<p>{linked}</p>" if "[" in line else f'<p style="text-align:{align}">{linked}</p>'
        self._paragraphs[-1].insert_adjacent_html("afterend", html)

    def _add_passage(self) -> None:
        """Text that looks stray: a list of links that a sentence introduces, or the time and place of an event."""
        passage = self._written("passage")
        if passage is None:
            return
        paragraphs = items = ""
        for line in passage.splitlines():
            written = line.removeprefix("- ")
            self._line(without_links(written), LineRole.TEXT)
            html = LINK.sub(rf'<a href="/pages/{self._random.randrange(1000)}">\1</a>', escape(written))
            if written == line:
                paragraphs += self._paragraph(html)
            else:
                items += f"<li>{html}</li>"
        self._add_between(f"{paragraphs}<ul>{items}</ul>" if items else paragraphs)

    def _add_loose_text(self) -> None:
        """Words that an editor has left between the paragraphs, with no element of their own and often no full stop."""
        paragraph = self._random.choice(self._donor.paragraphs)
        clause = _CLAUSE_END.split(paragraph)[0][:_MAX_CLAUSE_CHARS]
        html = self._line(clause if self._happens(0.7) else paragraph, LineRole.TEXT)
        if self._happens(0.5):
            heading = self._line(_heading_from(paragraph), LineRole.SUBHEADING)
            text = self._line(self._donor.paragraphs[0], LineRole.TEXT)
            section = f"<h3>{heading}</h3><p>{text}</p>"
            html = f"{html}<div>{section}</div>" if self._happens(0.5) else f"<div>{section}{html}</div>"
        self._add_between(html)

    def _stray(self, written: str, role: LineRole) -> str:
        """A written line as HTML, with or without its links, and plain, bold or in italics."""
        self._line(without_links(written), role)
        link = rf'<a href="/news/{self._random.randrange(10**5)}">\1</a>'
        html = LINK.sub(link if written.endswith("]") or self._happens(0.7) else r"\1", escape(written))
        return self._random.choice(["{}", "{}", "{}", "<em>{}</em>", "<strong>{}</strong>"]).format(html)

    def _add_between(self, html: str) -> None:
        self._random.choice(self._paragraphs).insert_adjacent_html("afterend", html)

    def _add_strays(self) -> None:
        """Sets stray lines into the body, and text that looks stray, in the markup of its paragraphs."""
        own = [(key, role) for key, role in self.roles if role in _TOLD_BY_WORDING]
        own = [(key, role) for key, role in own if len(self.blocks[key]) >= _MIN_PROSE_CHARS]
        if own and self._happens(_OWN_STRAY_RATE):
            key, role = self._random.choice(own)
            self._paragraphs[-1].insert_adjacent_html("afterend", self._paragraph(self._line(self.blocks[key], role)))

        for kind, rate in _WRITTEN_RATES.items():
            written = self._written(kind) if self._happens(rate) else None
            if written is None:
                continue
            role = LineRole(kind)
            html = self._paragraph(self._stray(written, role))
            if role is LineRole.CAPTION:
                self._add_between(self._paragraph(self._image()) + html)
            elif role is LineRole.BYLINE and self._happens(0.5):
                self._paragraphs[0].insert_adjacent_html("beforebegin", html)
            elif role is LineRole.ADVERT or (role in {LineRole.PROMO, LineRole.TEXT} and self._happens(0.5)):
                self._add_between(html)
            else:
                self._paragraphs[-1].insert_adjacent_html("afterend", html)
