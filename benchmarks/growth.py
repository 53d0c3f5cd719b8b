"""How the time grows with a page's size, for pages made of one awkward piece. Linear growth gives a ratio of 8.

python benchmarks/growth.py
"""

import time

from tables import print_table

import newsloom

URL = "https://courier.example/local/story-48210.html"
SENTENCE = "The council said on Monday that work on the bridge would take some weeks. "
PIECES = {
    "paragraphs": f"<p>{SENTENCE}{{n}}</p>",
    "the same paragraph": f"<p>{SENTENCE}</p>",
    "one paragraph": SENTENCE,
    "Chinese lines": "记者从青岚县获悉，万亩梯田本周开始插秧{n}。<br>",
    "nested boxes": f"<div><p>{SENTENCE}",
    "nested lists": f"<ul><li>{SENTENCE}{{n}}",
    "nested tables": f"<table><tr><td>{SENTENCE}{{n}}",
    "nested code": f"<pre>{SENTENCE}{{n}}",
    "a table": "<tr><td>Deck {n}<td>3 weeks",
    "unclosed styles": f"<b><i><p>{SENTENCE}{{n}}",
    "links": '<a href="/local/story-{n}.html">Bridge {n} to reopen after repairs</a>',
    "pagers": '<a href="/local/story-48210_{n}.html">{n}</a>',
    "images": f'<p>{SENTENCE}<picture><source srcset="/{{n}}.jpg 2x"><img src="/{{n}}.png">',
    "metadata": '<meta name="author" content="A {n}"><script type="application/ld+json">{{"@id": "{n}"}}</script>',
    "script state": '<script>a={{"title": "T {n}", "content": "' + SENTENCE + '"}}</script>',
    "bylines": '<p class="byline">By Nell Ashcombe <time>May {n}, 2024</time></p>',
    "offers": f"<p>{SENTENCE}</p><p>Subscribe to continue reading {{n}}.</p>",
}


def seconds(function, piece, count):
    html = f"<h1>Bridge to reopen</h1><p>{SENTENCE * 3}</p>"
    if piece.startswith("<tr"):
        html += "<table>"
    html += "".join(piece.format(n=n) for n in range(count))
    start = time.process_time()
    function(html, URL)
    return time.process_time() - start


def main():
    lines = []
    for name, piece in PIECES.items():
        line = [name]
        for function in (newsloom.extract, newsloom.find_links):
            _, small, large = (seconds(function, piece, count) for count in (10, 2000, 16000))
            line += [f"{large * 1000:.0f}", f"{large / small:.1f}"]
        lines.append(line)
    print_table("16,000 pieces against 2,000", ["piece", "extract, ms", "ratio", "find_links, ms", "ratio"], lines)


if __name__ == "__main__":
    main()
