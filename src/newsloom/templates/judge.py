"""Judges a layout's reading of a page against the network's. Learning and the running trial share these rules.

The network alone cannot overrule a template. It must be sure, and no witness in the page may side with the template.
"""

from __future__ import annotations

from newsloom.extraction.assemble import Draft
from newsloom.extraction.fields.bylines import plain
from newsloom.page.document import Source
from newsloom.records import Article, Block, BlockKind, LineRole
from newsloom.templates.density import densest_text
from newsloom.templates.doubts import may_lack_field
from newsloom.templates.field_values import agrees, exactness_of, has_cue, is_declared, is_plausible, line_node_of
from newsloom.templates.matching import is_left_out, select_all
from newsloom.templates.schema import Layout
from newsloom.templates.tally import Outcome
from newsloom.text.similarity import containment, similarity
from newsloom.urls import host_of

MIN_SAME_BODY_SIMILARITY = 0.7
"""Two readings of one body differ by a caption or a closing line, and still share this much."""

# A template is there to mend the network's mistakes, so only a network that is sure may speak against it.
_MIN_OVERRULING_CONFIDENCE = 0.8
# Bodies that have this much of each other differ only in details.
_MIN_AGREEING_SHARE = 0.9
_NEVER_BODY = (LineRole.HEADLINE, LineRole.BYLINE, LineRole.COMMENT)


def judge(layout: Layout, by_template: Draft, by_network: Draft) -> dict[str, Outcome]:
    """The outcome for the body, and for each field that the layout reads or says that the site lacks."""
    outcomes = {name: _judge_field(name, layout, by_template, by_network) for name in layout.fields}
    return outcomes | {"body": _judge_body(layout, by_template.article, by_network)}


def is_misread(layout: Layout, by_template: Draft, by_network: Article) -> bool:
    """Whether the layout does not suit the page at all, with the page's metadata or text density as the witness."""
    article = by_template.article
    if _is_sure(by_network, "title") and _has_wrong_title(by_template, by_network.title or ""):
        return True
    if not _is_sure(by_network, "body") or article.body == by_network.body:
        return False
    source = by_template.page.source
    return _has_wrong_body(source, article.body, _body_without_boilerplate(by_network, source, layout))


def _judge_field(field: str, layout: Layout, by_template: Draft, by_network: Draft) -> Outcome:
    own, other = getattr(by_template.article, field), getattr(by_network.article, field)
    if agrees(field, own, other):
        is_less_exact = field == "published" and own and exactness_of(own) < exactness_of(other)
        return Outcome.LOST if is_less_exact else Outcome.AGREED
    if own and not _is_plausible(field, by_template):
        return Outcome.LOST
    if not _is_sure(by_network.article, field) or not _is_plausible(field, by_network):
        return Outcome.DIFFERED
    if not own:
        is_noticed = layout.fields[field] and may_lack_field(field, by_template, layout)
        return Outcome.FILLED_IN if is_noticed else Outcome.LOST
    if is_declared(field, own, by_network.values):
        return Outcome.DIFFERED
    if is_declared(field, other, by_network.values):
        return Outcome.LOST
    return Outcome.DIFFERED if _is_announced(field, by_template, by_network) else Outcome.LOST


def _is_announced(field: str, by_template: Draft, by_network: Draft) -> bool:
    """A template's graph may have only the name, and not the word before it, so the whole page is looked at too."""
    node = by_template.selection.fields[field].node
    node_in_whole_page = by_network.page.graph.node_of(by_template.page.graph.holder_of(node))
    return has_cue(field, node, by_template.values) or has_cue(field, node_in_whole_page, by_network.values)


def _judge_body(layout: Layout, article: Article, by_network: Draft) -> Outcome:
    other = by_network.article
    if article.body == other.body:
        return Outcome.AGREED
    if _has_stray_line(article, by_network):
        return Outcome.LOST
    recall = containment(_body_without_boilerplate(other, by_network.page.source, layout), article.body)
    prose = "\n\n".join(block.text for block in article.blocks if not _is_easily_missed(block, article.url))
    shared = min(recall, containment(prose, other.body))
    if shared >= _MIN_AGREEING_SHARE:
        return Outcome.AGREED
    if shared < MIN_SAME_BODY_SIMILARITY and _is_sure(other, "body"):
        return Outcome.LOST
    return Outcome.DIFFERED


def _is_easily_missed(block: Block, url: str | None) -> bool:
    """The network often leaves out code and a writer's lists. An item that leads to the site's pages is a teaser."""
    if block.kind not in {BlockKind.BULLET, BlockKind.NUMBERED}:
        return block.kind is BlockKind.CODE
    hosts = {host_of(span.url) for span in block.spans if span.url and span.url.startswith("http")}
    return url is not None and host_of(url) not in hosts


def _has_stray_line(article: Article, by_network: Draft) -> bool:
    """Whether the body has the headline, the dateline or a comment, which the network has left out."""
    other, graph = by_network.article, by_network.page.graph
    strays = {block.text for block in other.other_blocks if block.role in _NEVER_BODY}
    for name in ("title", "published"):
        field = by_network.selection.fields.get(name)
        if field is not None:
            strays.add(graph.text(line_node_of(graph, field.node)))
    strays -= {"", *(block.text for block in other.blocks)}
    return any(block.text in strays for block in article.blocks)


def _is_plausible(field: str, draft: Draft) -> bool:
    return is_plausible(field, draft.selection.fields[field].node, draft.values)


def _is_sure(article: Article, field: str) -> bool:
    return field in article.evidence and article.evidence[field].confidence >= _MIN_OVERRULING_CONFIDENCE


def _has_wrong_title(by_template: Draft, network_title: str) -> bool:
    """Whether the two headlines are unrelated, and the metadata has only the network's."""
    own_title, values = by_template.article.title or "", by_template.values
    own, other = plain(own_title), plain(network_title)
    if own in other or other in own:
        return False
    return is_declared("title", network_title, values) and not is_declared("title", own_title, values)


def _has_wrong_body(source: Source, template_body: str, network_body: str) -> bool:
    if template_body == network_body or similarity(network_body, template_body) >= MIN_SAME_BODY_SIMILARITY:
        return False
    densest = densest_text(source)
    if not _is_mostly_in(densest, network_body):
        return False
    misses_article = not _is_mostly_in(densest, template_body)
    is_cut_short = containment(network_body, template_body) < MIN_SAME_BODY_SIMILARITY
    has_much_else = not _is_mostly_in(template_body, network_body)
    return misses_article or is_cut_short or has_much_else


def _is_mostly_in(part: str, whole: str) -> bool:
    return containment(part, whole) >= 0.5


def _body_without_boilerplate(article: Article, source: Source, layout: Layout) -> str:
    """On a brief, the network and text density both take the longest notice for the article."""
    parts = [part for box in select_all(source.root, layout.body) for part in select_all(box, layout.leave_out)]
    left_out = plain("".join(part.text for part in parts))
    texts = (block.text for block in article.blocks if not is_left_out(block.text, layout.leave_out_text))
    return "\n\n".join(text for text in texts if plain(text) not in left_out)
