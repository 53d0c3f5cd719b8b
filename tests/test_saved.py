import json
import plistlib
import quopri
from pathlib import Path

import pytest
from newsroom import story, story_page

import newsloom
from newsloom.evaluation.corpus import read_index

URL = "http://courier.example/local/story.html"
ARTICLE = story(0)
LAST = "大桥今天通车，两岸的居民不用再绕行了。"
PAGE = story_page(ARTICLE).replace(ARTICLE.paragraphs[-1], ARTICLE.paragraphs[-1] + LAST).encode("gb18030")


def mhtml(*parts):
    head = (
        b"From: <Saved by Blink>\r\nSubject: A\r\n folded line\r\nMIME-Version: 1.0\r\n"
        b'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="--Cut"\r\n\r\n'
    )
    form = b"----Cut\r\nContent-Type: %s\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: %s\r\n\r\n"
    pieces = (form % (kind, URL.encode()) + quopri.encodestring(body) + b"\r\n" for kind, body in parts)
    return head + b"".join(pieces) + b"----Cut--\r\n"


def web_archive(**page):
    return plistlib.dumps({"WebMainResource": page}, fmt=plistlib.FMT_BINARY)


SAVED = {
    "a.mhtml": mhtml((b"text/html; charset=gb18030", PAGE), (b"text/html", b"<p>An advert's frame")),
    "a.webarchive": web_archive(WebResourceData=PAGE, WebResourceURL=URL, WebResourceTextEncodingName="GB18030"),
    "a.html": f"<!-- saved from url=({len(URL):04}){URL} -->\r\n".encode() + PAGE.decode("gb18030").encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_page_reads_as_the_page_did(name, command):
    Path(name).write_bytes(SAVED[name])
    found = json.loads(command("extract", ".").stdout)

    assert (found["url"], found["title"], found["body"]) == (URL, ARTICLE.title, "\n\n".join(ARTICLE.paragraphs) + LAST)


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_page_that_is_labelled_is_kept_readable(name, command):
    Path(name).write_bytes(SAVED[name])
    command("label", name, "--title", "h1")
    [row] = read_index(Path("labels"))

    assert newsloom.extract(row.html()).body == "\n\n".join(ARTICLE.paragraphs) + LAST


@pytest.mark.parametrize(
    "data", [mhtml((b"text/css", b"p {}")), web_archive(WebResourceData=10**12), SAVED["a.webarchive"][:-40]]
)
def test_an_archive_without_a_page_is_refused(data):
    with pytest.raises(newsloom.InputError, match="browser's archive"):
        newsloom.extract(data)


def test_a_saved_picture_is_given_no_address_on_the_site():
    picture = '<figure><img src="./Story_files/bridge.jpg" width="800" height="500"></figure>'
    html = story_page(ARTICLE, head=f'<link rel="canonical" href="{URL}">')
    found = newsloom.extract(html.replace(f"<p>{ARTICLE.paragraphs[1]}", f"{picture}<p>{ARTICLE.paragraphs[1]}"))

    assert (found.url, [each.url for each in found.images]) == (URL, ["./Story_files/bridge.jpg"])
