"""Lists the options for the time of publication, and reads it as exactly as the page gives it anywhere."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np

from newsloom.extraction.fields.places import CAPTION_ROLES, Places
from newsloom.extraction.fields.ranking import Ranking
from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.times import opening_dateline
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import (
    Candidate,
    Option,
    common_features,
    is_settled,
    is_unrivalled,
    pooled,
    read_candidates,
    unrivalled_features,
    with_further_nodes,
)
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head
from newsloom.page.metadata import SCRIPT, Topic
from newsloom.page.tags import TagRole

# Publishing systems show a missing time as about the start of the Unix epoch.
_EPOCH = (date(1969, 12, 1), date(1970, 1, 31))
# One moment can fall on two days, in two zones.
_ZONE_TOLERANCE = timedelta(days=1)
# Room for a date with a byline. A longer line is a sentence, whose date is an event's.
_MAX_DATELINE_WORDS = 20
_MAX_LABEL_WORDS = 4
# Room for a weekday, a date and a clock.
_MAX_BARE_DATE_WORDS = 7
# A date has at least a year, or a day and a month.
_MIN_DATE_DIGITS = 4
# Metadata under these names states the time of publication. Under others, such as "date", it may be any time.
_STATING_NAME = re.compile(r"publish|pubdate|pub_date|issued", re.IGNORECASE)
_DATELINE_MARKUP = re.compile(r"datepublished|byline")
_CAPTION_MARKUP = re.compile(r"caption|image|video")
# A Chinese sentence or caption that tells of a day.
_PROSE = re.compile(r"\d日.*。")
_UPDATE_MARKUP = re.compile(r"modif|update")
_HEADER = TagRole.HEADER.value
_ARTICLE = TagRole.ARTICLE.value

Pool = list[Candidate[Stamp]]


def published_options(ranking: Ranking, values: ValueReader, places: Places) -> list[Option]:
    """Each day that may be that of publication, with all nodes that were candidates."""
    candidates = _candidates(ranking, values, places)
    declared = values.declared_stamps(Topic.PUBLISHED)
    stamps = [*declared, *(candidate.value for candidate in candidates)]
    candidates = [Candidate(_settled(each.value, stamps), each.node, each.probability) for each in candidates]
    nodes = tuple(candidate.node for candidate in candidates)

    all_pools = pooled(candidates, lambda stamp: stamp.day)
    pools = _without_updates(all_pools, values, places)
    # With no metadata behind it, even a time that the network is sure of may be a teaser's.
    if is_unrivalled(pools) and any(pools[0][0].value.day in stamp.days for stamp in declared):
        features = unrivalled_features(pools[0]) | {"has_replaced_update": len(pools) < len(all_pools)}
        return [Option(pools[0][0].node, features, nodes)]
    days = sorted(pool[0].value.day for pool in pools)
    options = []
    for pool in pools:
        features = common_features(pool, ranking, Head.PUBLISHED, places)
        features |= _declared_features(pool, values) | _shown_features(pool, values, places)
        features["has_clock"] = any(candidate.value.clock for candidate in pool)
        features["is_ambiguous"] = all(candidate.value.ambiguous for candidate in pool)
        features["is_update"] = _is_update(pool, values)
        features["has_replaced_update"] = len(pools) < len(all_pools) and pool is pools[0]
        features["has_earlier_option"] = days[0] < pool[0].value.day
        is_stated = any(_is_plain_dateline(candidate, values, places) for candidate in pool)
        options.append(Option(pool[0].node, features, nodes, is_stated))
    return options


def _candidates(ranking: Ranking, values: ValueReader, places: Places) -> list[Candidate[Stamp]]:
    read = partial(_own_stamp, values, places)
    candidates = read_candidates(ranking, Head.PUBLISHED, read)
    stamps = [*values.declared_stamps(Topic.PUBLISHED), *(candidate.value for candidate in candidates)]
    if candidates and not any(stamp.clock and not stamp.is_midnight for stamp in stamps):
        # A less likely node may have the hour.
        candidates = read_candidates(ranking, Head.PUBLISHED, read, exhaustive=True)
    further = values.facts(Topic.PUBLISHED)
    if not is_settled(candidates) or candidates[0].value.is_update:
        features = values.page.features
        further += [
            node
            for node in places.credit_lines
            if features.digits.item(node) >= _MIN_DATE_DIGITS and features.length.item(node) <= _MAX_DATELINE_WORDS
        ]
        if values.fetched_at is not None:
            further += [node for node in places.credit_lines if _is_relative_dateline(node, values, places)]
        further += [node for node in places.opening_lines if opening_dateline(values.credit_text(node))]
    return with_further_nodes(candidates, ranking, Head.PUBLISHED, read, further)


def _own_stamp(values: ValueReader, places: Places, node: int) -> Stamp | None:
    """The node's time, unless that is plainly not the article's."""
    stamp = _plausible_stamp(values, node)
    if stamp is None:
        return None
    if values.is_metadata(node):
        # A description tells of an event's day.
        return None if values.topic_of(node) is Topic.SUMMARY else stamp
    if places.is_in_comments(node):
        return None
    # Many portals greet the reader with the day of the visit.
    if values.says_today(places.line_node_of(node)):
        return None
    return stamp


def _without_updates(pools: list[Pool], values: ValueReader, places: Places) -> list[Pool]:
    """An update never wins over a stated time of publication, which takes over its probability."""
    if len(pools) < 2:
        return pools
    stated = [pool for pool in pools if any(_states_publication(candidate, values, places) for candidate in pool)]
    if not stated:
        return pools
    first = min(stated, key=lambda pool: pool[0].value.day)
    updates = [pool for pool in pools if pool[0].value.day > first[0].value.day and _is_update(pool, values)]
    # The metadata's day and the shown day may be those of one moment, in two zones.
    updates = [pool for pool in updates if not any(first[0].value.day in each.value.days for each in pool)]
    inherited = sum(candidate.probability for pool in updates for candidate in pool)
    heir = [first[0]._replace(probability=first[0].probability + inherited), *first[1:]]
    return [heir, *(pool for pool in pools if pool is not first and pool not in updates)]


def _states_publication(candidate: Candidate[Stamp], values: ValueReader, places: Places) -> bool:
    if candidate.value.is_update:
        return False
    if values.is_metadata(candidate.node):
        return bool(_STATING_NAME.search(values.fact_name(candidate.node)))
    is_in_dateline = places.place_of(candidate.node) in {"at_headline", "at_body_start", "at_body_end"}
    return is_in_dateline and values.says_published(places.line_node_of(candidate.node))


def _is_plain_dateline(candidate: Candidate[Stamp], values: ValueReader, places: Places) -> bool:
    """Whether the time opens the text, adjoins it with a word such as "published", or is a script's only one."""
    node = candidate.node
    if values.fact_name(node) == SCRIPT:
        return True
    if node in places.opening_lines and opening_dateline(values.credit_text(node)):
        return True
    if _is_relative_dateline(node, values, places):
        return True
    is_short = values.page.features.length.item(node) <= _MAX_DATELINE_WORDS
    adjoins_article = places.is_under_headline(node) or places.closes_body(node)
    return adjoins_article and is_short and values.says_published(node)


def _is_relative_dateline(node: int, values: ValueReader, places: Places) -> bool:
    """The network has seen few such times, since a saved page does not say when it was fetched."""
    if not places.is_under_headline(node):
        return False
    return values.page.features.length.item(node) <= _MAX_DATELINE_WORDS and values.is_relative(node)


def _is_update(pool: Pool, values: ValueReader) -> bool:
    """Whether the page calls this day an update's. Its metadata may do so only where it gives no other role to it."""
    if any(candidate.value.is_update for candidate in pool):
        return True
    day = pool[0].value.day
    is_stated = any(_STATING_NAME.search(values.fact_name(candidate.node)) for candidate in pool)
    return not is_stated and any(day in stamp.days for stamp in values.declared_stamps(Topic.MODIFIED))


def _declared_features(pool: Pool, values: ValueReader) -> dict[str, float]:
    declared = values.declared_stamps(Topic.PUBLISHED)
    days = pool[0].value.days
    is_declared = any(not days.isdisjoint(stamp.days) for stamp in declared)
    names = " ".join([values.fact_name(candidate.node) for candidate in pool])
    return {
        "is_declared": is_declared,
        "another_is_declared": bool(declared) and not is_declared,
        "is_stated_in_metadata": bool(_STATING_NAME.search(names)),
        "is_in_script": SCRIPT in names.split(),
    }


def _shown_features(pool: Pool, values: ValueReader, places: Places) -> dict[str, float]:
    node = next((candidate.node for candidate in pool if not values.is_metadata(candidate.node)), None)
    if node is None:
        return {}
    page = values.page
    line = places.line_node_of(node)
    markup = places.markup_of(node)
    line_roles = page.graph.roles.item(line)
    is_peer = page.features.peers == page.features.peers.item(node)
    dated_peers = int(np.count_nonzero(page.features.digits[is_peer] >= _MIN_DATE_DIGITS))
    box = places.own_box(node)
    return {
        "is_shown": 1.0,
        "has_label": values.says_published(line) or _is_label(places.line_node_before(node), values),
        "is_beside_byline": places.is_beside(node, Head.AUTHOR),
        "is_in_article": bool(line_roles & _ARTICLE),
        "is_in_prose": bool(_PROSE.search(values.credit_text(line))),
        "has_dateline_markup": bool(_DATELINE_MARKUP.search(markup)),
        "has_caption_markup": bool(_CAPTION_MARKUP.search(markup)),
        "is_under_headline": places.is_under_headline(node),
        "is_in_site_header": line_roles & (_HEADER | _ARTICLE) == _HEADER,
        "is_shown_in_chinese": values.language == "zh",
        "has_update_markup": bool(_UPDATE_MARKUP.search(markup)),
        "is_in_sentence": page.features.length.item(line) > _MAX_DATELINE_WORDS,
        "is_in_caption": bool(line_roles & CAPTION_ROLES),
        # Teasers and comments each have a date in the same markup.
        "log_dated_peers": math.log(max(dated_peers, 1)),
        "is_short_line": page.features.length.item(line) <= _MAX_BARE_DATE_WORDS,
        # A teaser's box has its linked headline.
        "log_links_in_box": math.log1p(page.features.linked.item(box)),
        "is_in_box_of_text": places.is_with_text_alone(page.graph.parent.item(box)),
    }


def _is_label(line: int, values: ValueReader) -> bool:
    """Whether the line has only a word such as "Published"."""
    return values.page.features.length.item(line) <= _MAX_LABEL_WORDS and values.says_published(line)


def read_published(selected: SelectedField, values: ValueReader) -> Stamp | None:
    """The selected node's time, with the hour and the zone that related nodes and the metadata add to it."""
    stamp = _plausible_stamp(values, selected.node)
    if stamp is None:
        return None
    related = [other for node in selected.related_nodes if (other := _plausible_stamp(values, node))]
    stamps = [*related, *values.declared_stamps(Topic.PUBLISHED)]
    if not stamp.is_update and all(other == stamp for other in stamps):
        return stamp
    witnesses = [_settled(other, stamps) for other in stamps if not other.is_update]

    stamp = _settled(stamp, stamps)
    stamp = _before_update(stamp, witnesses, values)
    refinements = [other for other in witnesses if _refines(other, stamp)]
    stamp = max([stamp, *refinements], key=lambda each: (each.exactness, _has_local_zone(each)))
    for other in witnesses:
        zoned = stamp.zoned_across_midnight(other) or other.zoned_across_midnight(stamp)
        if zoned is not None:
            return zoned
    return stamp


def _has_local_zone(stamp: Stamp) -> bool:
    """Where a page gives one hour both in UTC and in another zone, it has mislabelled its local time as UTC."""
    return stamp.clock is not None and bool(stamp.clock.utcoffset())


def _before_update(stamp: Stamp, witnesses: list[Stamp], values: ValueReader) -> Stamp:
    """An update on the day of publication differs from it only by its hour."""
    updates = values.declared_stamps(Topic.MODIFIED)
    is_declared_update = stamp.clock is not None and any(_refines(update, stamp) for update in updates)
    if not stamp.is_update and not is_declared_update:
        return stamp
    same_day = [other for other in witnesses if other.day == stamp.day and other.clock and not other.is_midnight]
    earlier = [other for other in same_day if _is_earlier(other, stamp)]
    return min(earlier, key=lambda other: other.isoformat(), default=stamp)


def _is_earlier(other: Stamp, stamp: Stamp) -> bool:
    """Whether the other time of the same day is known to come first, or the page itself calls `stamp` an update."""
    if other.clock is None or stamp.clock is None:
        return False
    if (other.clock.tzinfo is None) != (stamp.clock.tzinfo is None):
        return stamp.is_update and not _refines(other, stamp)
    return other.clock < stamp.clock and not _refines(other, stamp)


def _plausible_stamp(values: ValueReader, node: int) -> Stamp | None:
    stamp = values.stamp(node)
    if stamp is None or _EPOCH[0] <= stamp.day <= _EPOCH[1]:
        return None
    if values.fetched_at and stamp.day > values.fetched_at.date() + _ZONE_TOLERANCE:
        return None
    return stamp


def _settled(stamp: Stamp, others: list[Stamp]) -> Stamp:
    """The stamp as the page's other times explain it.

    A date such as 04/03 is settled by any that can be read in only one way. And where the page shows the day after
    23:00 UTC, the site has stored that day as its own midnight.
    """
    if stamp.ambiguous:
        certain_days = {other.day for other in others if not other.ambiguous}
        swapped = stamp.day.replace(month=stamp.day.day, day=stamp.day.month)
        is_swapped = swapped in certain_days and stamp.day not in certain_days
        return replace(stamp, day=swapped) if is_swapped else stamp
    for other in others:
        if other.clock is None and other.day > stamp.day and stamp.opens(other.day):
            return replace(stamp, day=other.day, clock=None)
    return stamp


def _refines(finer: Stamp, stamp: Stamp) -> bool:
    """Whether `finer` can be the same time as `stamp`, given more exactly."""
    if finer.day != stamp.day or finer.clock is None or finer.is_midnight:
        return False
    return stamp.clock is None or (finer.clock.hour, finer.clock.minute) == (stamp.clock.hour, stamp.clock.minute)
