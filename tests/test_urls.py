from random import Random

import pytest

from newsloom import InputError
from newsloom.urls import is_later_page, page_step, parse_user_url, parsing, resolve, site_of, url_key


@pytest.mark.parametrize(
    "variant",
    [
        "http://www.courier.example/news/story/",
        "https://m.courier.example/news/story?utm_source=feed&fbclid=1",
        "https://courier.example/news/story/amp/",
        "https://amp.courier.example/amp/news/story",
        "https://courier.example/news/story?print=1",
        "https://courier.example/news/story;jsessionid=A1B2?PHPSESSID=9",
        "https://courier.example/news/st%6Fry/index.html",
    ],
)
def test_variants_share_a_key(variant):
    assert url_key(variant) == url_key("https://courier.example/news/story")


@pytest.mark.parametrize(("one", "other"), [("?id=1", "?id=2"), ("?sid=1", "?sid=2"), ("%D6%D0", "%CE%C4"), ("a", "A")])
def test_other_pages_do_not(one, other):
    assert url_key(f"https://courier.example/{one}") != url_key(f"https://courier.example/{other}")


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://news.example.co.uk/a", "example.co.uk"),
        ("http://127.0.0.1:80/", "127.0.0.1"),
        ("http://[::1]/", "[::1]"),
    ],
)
def test_site(url, site):
    assert site_of(url) == site


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Courier.Example ", "https://courier.example/"),
        ("HTTP://新闻.example/a b#c", "http://xn--efvy88h.example/a%20b"),
        ("courier.example/?from=http://ledger.example/", "https://courier.example/?from=http://ledger.example/"),
        ("http：//courier。example", "http://courier.example/"),
        ("http:/courier.example", "http://courier.example/"),
        ("[::1]:8000/news", "https://[::1]:8000/news"),
    ],
)
def test_typed_address(typed, url):
    assert parse_user_url(typed) == url


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "ftp://courier.example/",
        "two words",
        "/tmp/page.html",
        "C:\\pages\\story.html",
        "https://https://courier.example/",
        "mailto:desk@courier.example",
        "https://desk:secret@courier.example/",
    ],
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(InputError, match="not a web address"):
        parse_user_url(typed)


def test_only_web_addresses_resolve():
    assert resolve("javascript:alert(1)", "https://courier.example/") is None


@pytest.mark.parametrize(
    ("url", "other", "step"),
    [
        ("c_82706.htm", "c_82706_2.htm", 1),
        ("story/3/", "story/2/", -1),
        ("story?id=5", "story?id=5&page=2", 1),
        ("local/", "local/page/4/", 3),
        ("local/index.html", "local/index_2.html", 1),
        ("c_82706.htm", "c_82707.htm", None),
    ],
)
def test_page_step(url, other, step):
    assert page_step(f"https://courier.example/{url}", f"https://courier.example/{other}") == step


def test_a_neighbouring_number_is_not_a_later_page():
    assert is_later_page("https://courier.example/a/12/2", "https://courier.example/a/12")
    assert not is_later_page("https://courier.example/a/13", "https://courier.example/a/12")


@pytest.mark.parametrize(
    ("href", "fragment"),
    [("#/news/1", "#/news/1"), ("#!/news/1", "#!/news/1"), ("#comments", ""), ("#/", ""), ("#!", "")],
)
def test_only_a_route_stays_in_a_url(href, fragment):
    assert resolve(href, "http://courier.example/") == f"http://courier.example/{fragment}"


def test_a_plain_link_resolves_as_the_parser_would_have_it():
    random = Random(1)
    openings = [
        "",
        "/",
        "//",
        "http://",
        "https://a.example",
        "http://a.example/",
        "http://xn--a.example/",
        "http://1.2/",
    ]
    pieces = [*"/////..??#%@:;&=+-_~,^|\\ 'aZ9é", "%2e", "%2E", "..", ":80", "news", ".example", "0x", "x" * 995]
    bases = [None, "https://b.example:8443/c/d?e", "HTTP://B.example", "ftp://b.example/", "http://me@b.example/"]
    for _ in range(20_000):
        href = random.choice(openings) + "".join(random.choices(pieces, k=random.randrange(6)))[:1970]
        base = random.choice(bases)
        assert resolve(href, base) == parsing._parsed(href, base), (href, base)
