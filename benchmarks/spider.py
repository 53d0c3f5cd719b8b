"""The peer of `newsloom collect`: Scrapy with another tool's extraction. It is told which links are articles.

python benchmarks/spider.py TOOL OUT URL...
"""

import sys
from types import SimpleNamespace

import peers
from scrapy import Spider
from scrapy.crawler import CrawlerProcess

TOOL, OUT, *URLS = sys.argv[1:]


class Articles(Spider):
    name, start_urls = "articles", URLS

    def parse(self, response):
        yield from response.follow_all(css="main a", callback=self.read)

    def read(self, response):
        yield peers.FOR_ARTICLES[TOOL](response.body, SimpleNamespace(url=response.url))


process = CrawlerProcess({"FEEDS": {OUT: {"format": "jsonlines"}}, "LOG_ENABLED": False, "ROBOTSTXT_OBEY": True})
process.crawl(Articles)
process.start()
