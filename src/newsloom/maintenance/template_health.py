"""What a site's health says of its template."""

from __future__ import annotations

from newsloom.maintenance.template_trial import losing_parts
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.templates import EventKind
from newsloom.templates.apply import is_read_by_template

# A site may move only some of its articles to a new design. Its usual odd pages, such as videos, are fewer than half.
_RECALLED_ARTICLES = 6
_MIN_MISFITS = 3


def why_in_doubt(store: Store, site: str) -> Message | None:
    """None unless the site seems to have been redesigned, or a pin keeps a part that reads worse than the network."""
    live = store.templates.live(site)
    if live is None or not live.template.layouts:
        return None
    articles = [each.article for each in store.last_stored(site, _RECALLED_ARTICLES)]
    learned_at = max(
        (each.at for each in store.templates.events(site) if each.change is EventKind.LEARNED), default=live.created_at
    )
    tried = [each for each in articles if each.fetched_at and each.fetched_at >= learned_at]
    misfits = sum(not is_read_by_template(article) for article in tried)
    if misfits >= _MIN_MISFITS:
        return Message(Reason.REDESIGN_SUSPECTED, count=misfits, total=len(tried), version=live.version)
    losing = dict.fromkeys(part for _, part in losing_parts(live.template))
    if live.pinned and losing:
        return Message(Reason.PINNED_PART_LOSES, version=live.version, parts=", ".join(losing))
    return None
