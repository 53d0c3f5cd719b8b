"""The tools that newsloom is compared with. Each takes a page's bytes and its row, and gives fields by label name."""

import logging
import time
import warnings
from functools import cache
from importlib.util import find_spec
from urllib.parse import urljoin

import numpy as np

from newsloom.text.encoding import decode
from newsloom.urls import site_of


def run(tool, rows):
    """Each row's prediction and processor time. The first page is read once before, so that imports are not timed."""
    found, milliseconds = [], []
    logging.disable()
    warnings.simplefilter("ignore")
    for row in [rows[0], *rows]:
        html, start = row.html(), time.process_time()
        try:
            found.append(tool(html, row))
        except Exception:  # a peer may raise anything; the page then counts as empty
            found.append({})
        milliseconds.append((time.process_time() - start) * 1000)
    return found[1:], np.array(milliseconds[1:])


def _iso(moment):
    return moment.isoformat() if moment else None


@cache
def _keep_tldextract_offline():
    """By default it downloads the list of public suffixes. The copy that it ships with does as well."""
    from tldextract import tldextract

    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


def trafilatura(html, row):
    import trafilatura as tool

    article = tool.bare_extraction(decode(html), url=row.url, with_metadata=True, include_comments=False)
    return {
        "title": article.title,
        "body": article.text.removeprefix(article.title or ""),
        "published": article.date,
        "authors": article.author and article.author.split("; "),
        "images": article.image and [article.image],
    }


def precise_trafilatura(html, row):
    import trafilatura as tool

    text = tool.extract(decode(html), url=row.url, favor_precision=True, include_comments=False)
    title = tool.extract_metadata(decode(html)).title
    return {"body": text.removeprefix(title or "")}


def readability(html, row):
    from lxml.html import fromstring
    from readability import Document

    return {"body": " ".join(fromstring(Document(decode(html)).summary()).itertext())}


def newspaper4k(html, row):
    import newspaper

    _keep_tldextract_offline()
    language = {"language": "zh"} if row.language == "zh" else {}
    article = newspaper.Article(row.url or "http://news.example/story", fetch_images=False, **language)
    article.download(input_html=decode(html), ignore_read_more=True)
    article.parse()
    return {
        "title": article.title,
        "body": article.text,
        "published": _iso(article.publish_date),
        "authors": article.authors,
        "images": article.top_image and [article.top_image],
    }


def news_please(html, row):
    from newsplease import NewsPlease

    _keep_tldextract_offline()
    article = NewsPlease.from_html(decode(html), url=row.url, fetch_images=False)
    return {
        "title": article.title,
        "body": article.maintext,
        "published": _iso(article.date_publish),
        "authors": article.authors,
    }


def resiliparse(html, row):
    from resiliparse.extract.html2text import extract_plain_text

    return {"body": extract_plain_text(decode(html), main_content=True, alt_texts=False, list_bullets=False)}


def newspaper4k_links(html, row):
    import newspaper
    from newspaper.extractors import ContentExtractor

    _keep_tldextract_offline()
    document = newspaper.parsers.fromstring(decode(html))
    urls = {urljoin(row.url, href.strip()) for href in document.xpath("//a/@href") if "[" not in href}
    return {
        "article_links": [url for url in urls if site_of(row.url) in url and newspaper.urls.valid_url(url)],
        "section_links": ContentExtractor(newspaper.Config()).get_category_urls(row.url, document),
    }


def _installed(*peers):
    return {name: tool for name, module, tool in peers if find_spec(module)}


FOR_ARTICLES = _installed(
    ("trafilatura", "trafilatura", trafilatura),
    ("newspaper4k", "newspaper", newspaper4k),
    ("news-please", "newsplease", news_please),
    ("Resiliparse", "resiliparse", resiliparse),
)
FOR_BODIES = _installed(
    ("trafilatura", "trafilatura", trafilatura),
    ("trafilatura, favouring precision", "trafilatura", precise_trafilatura),
    ("newspaper4k", "newspaper", newspaper4k),
    ("readability-lxml", "readability", readability),
)
FOR_LISTS = _installed(("newspaper4k", "newspaper", newspaper4k_links))
