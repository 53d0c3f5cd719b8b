"""The functions that use the network, for asyncio. Those of the same names in `newsloom` wrap them."""

from newsloom.api.collection import collect, fetch_article
from newsloom.api.url_lists import fetch_articles

__all__ = ["collect", "fetch_article", "fetch_articles"]
