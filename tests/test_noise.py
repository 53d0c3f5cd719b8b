"""Service pages, live blogs, posts without text, attachments, and the second opinion of a user's encoder."""

import asyncio
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from newsroom import frame, list_page, story
from test_verdicts import LISTED, URL, article, not_needed
from test_whole_sites import HOME, collect, dated, paths, publish

import newsloom
from newsloom.errors import InputError
from newsloom.extraction.classify import (
    Referral,
    Rejection,
    classify_page,
    is_surely_article,
    why_not_news,
    with_verdict,
)
from newsloom.extraction.links import Link
from newsloom.models import Models, save_weights
from newsloom.page import Page
from newsloom.reader import second_opinion
from newsloom.reader.second_opinion import judge_if_doubtful
from newsloom.records import Block, BlockKind, Embed, EmbedKind, Kind

NEWS = " ".join(story(1).paragraphs)
IMPRINT = "Angaben gemäß § 5 TMG. Harwick Medien GmbH. Umsatzsteuer-ID. Verantwortlich für den Inhalt: die Redaktion."
PRIVACY = "Wir verarbeiten Ihre personenbezogenen Daten nur, soweit Sie eingewilligt haben. Sie können widersprechen."
RULING = "Ein Gericht hat am Montag entschieden, dass die Stadt Daten löschen muss. Das teilte ein Sprecher mit."
PICTURE = '<img src="/uploads/bridge.jpg" width="900" height="600">'
VIDEO = '<iframe src="https://video.example/player/12" width="640" height="360"></iframe>'


def page(title, text, url=URL, **options):
    blocks = (Block(BlockKind.PARAGRAPH, text),) if text else ()
    return replace(article(options.pop("kind", Kind.OTHER), **options), title=title, url=url, blocks=blocks)


def verdict(read, article_probability, html="<p>Text</p>"):
    return classify_page(read, Page.parse(html, read.url).source, article_probability, 2.0, Models())


def post(title, content):
    return frame(title, f"<article><h1>{title}</h1><time>30 June 2024 10:12</time><div>{content}</div></article>")


@pytest.mark.parametrize(
    ("title", "path", "text", "rejection"),
    [
        ("Impressum", "/?p=12", IMPRINT, Rejection.ABOUT),
        ("Impressum | Harwicker Bote", "/impressum.html", RULING, Rejection.ABOUT),
        ("Ihre Daten bei uns", "/datenschutzerkl%C3%A4rung/", PRIVACY, Rejection.OTHER),
        ("公司简介", "/12.html", "我公司专业生产各类阀门，技术力量雄厚，欢迎新老客户来电洽谈。", Rejection.ABOUT),
        ("Datenschutz: Stadt muss Daten löschen", "/datenschutz/stadt-muss-loeschen-12", RULING, None),
        ("Contact", "/2024/06/contact/", NEWS, None),
    ],
)
def test_a_service_page_is_dropped_though_it_is_dated_listed_and_built_like_an_article(title, path, text, rejection):
    url = f"https://courier.example{path}"
    read = page(title, text, url)
    judged = with_verdict(read, verdict(read, 0.999))
    assert why_not_news(url, judged, LISTED, not_needed) is rejection


@pytest.mark.parametrize(
    ("title", "path", "kind"),
    [
        ("Storm reaches Harwick: live updates", "/storm-12", Kind.NEWS),
        ("Storm reaches Harwick", "/local/live/2024/storm", Kind.NEWS),
        ("Storm reaches Harwick", "/storm-12", Kind.OTHER),
        ("Live", "/live/", Kind.OTHER),
    ],
)
def test_a_live_blog_is_news_though_it_is_built_like_a_list(title, path, kind):
    assert verdict(page(title, NEWS, f"https://courier.example{path}"), 0.003).kind is kind


@pytest.mark.parametrize(("href", "kind"), [("/?p=12", Kind.ABOUT), ("/?p=13", Kind.NEWS), ("#imprint", Kind.NEWS)])
def test_a_footer_that_links_to_the_page_itself_is_a_witness(href, kind):
    read = page("Impressum", NEWS, "https://courier.example/?p=12")
    assert verdict(read, 0.999, f'<footer><a href="{href}">Impressum</a></footer>').kind is kind


@pytest.mark.parametrize("title", ["The new footbridge from above", "图：新建人行桥今日开通"])
@pytest.mark.parametrize(("content", "kind"), [(PICTURE, "news"), (VIDEO, "news"), ("", "other")])
def test_a_headline_and_a_date_with_only_a_picture_or_an_embed_is_an_article(title, content, kind):
    assert newsloom.extract(post(title, content), URL).kind == kind


def test_a_post_without_text_is_not_given_its_menu_for_a_text():
    read = newsloom.extract(post("Monday", VIDEO), URL)
    assert (read.kind, read.body, len(read.embeds)) == ("news", "", 1)


def test_a_feed_can_date_a_post_without_text():
    empty = page("The bridge from above", "", kind_confidence=1.0, published=None)
    video = replace(empty, embeds=(Embed(EmbedKind.VIDEO, "https://video.example/1"),))
    by_feed = replace(LISTED, is_dated_by_feed=True)
    assert why_not_news(URL, video, by_feed, not_needed) is None
    assert why_not_news(URL, video, LISTED, not_needed) is Rejection.OTHER
    assert why_not_news(URL, empty, by_feed, not_needed) is Rejection.OTHER


def test_a_listed_post_with_its_own_date_and_only_a_video_is_kept_whatever_the_classifier_says():
    empty = page("The bridge from above", "", kind_confidence=1.0, published="2024-06-30")
    video = replace(empty, embeds=(Embed(EmbedKind.VIDEO, "https://video.example/1"),))
    assert why_not_news(URL, video, LISTED, not_needed) is None
    assert why_not_news(URL, empty, LISTED, not_needed) is Rejection.OTHER


@pytest.mark.parametrize(
    "player",
    [
        '<object width="480"><param name="movie" value="http://films.example/video/7"></object>',
        '<object data="http://films.example/video/7"><embed src="http://films.example/video/7"></object>',
    ],
)
def test_an_old_archives_flash_player_is_an_embed(player):
    read = newsloom.extract(post("The new footbridge from above", player), URL)
    assert (read.kind, read.embeds) == ("news", (Embed(EmbedKind.VIDEO, "http://films.example/video/7"),))


def test_a_doubtful_story_that_was_linked_like_a_section_is_one_if_its_url_pattern_has_given_stories():
    doubtful = replace(page("Vicky", "A short post.", kind_confidence=0.64, published="2024-06-30"), kind=Kind.NEWS)
    assert is_surely_article(URL, doubtful, not_needed, has_proven_pattern=True)
    assert not is_surely_article(URL, doubtful, not_needed)


def test_a_crawl_stores_posts_without_text_and_no_attachment_pages(proxy):
    stories = [dated(number) for number in range(6)]
    publish(proxy, stories)
    proxy.pages[stories[0].path] = post(stories[0].title, PICTURE)
    proxy.pages[stories[1].path] = post(stories[1].title, VIDEO)
    owner = stories[2]
    below, named, classed = f"{owner.path}the-deck/", "/?attachment_id=7", "/the-old-deck/"
    proxy.pages[below] = post("The deck", f'{PICTURE}<p>Published in <a href="{owner.path}">{owner.title}</a></p>')
    proxy.pages[named] = post("The rail", PICTURE)
    proxy.pages[classed] = post("The old deck", PICTURE).replace("<body>", '<body class="attachment single">')
    entries = "".join(f"<url><loc>{HOME}{path}</loc></url>" for path in (below, named, classed))
    proxy.pages |= {"/": list_page("News", stories), "/sitemap.xml": f"<urlset>{entries}</urlset>"}

    assert collect() == paths(stories)
    assert {below, named, classed} <= set(proxy.paths)


@pytest.mark.parametrize(
    ("path", "parent", "rejection"),
    [
        ("/2024/06/bridge/deck/index.html", "/2024/06/bridge/index.html", Rejection.OTHER),
        ("/2024/06/bridge/deck/", "/2024/06/tunnel/", None),
        ("/2024/06/bridge/2/", "/2024/06/bridge/", None),
        ("/news/48210/bridge", "/news/48210", None),
    ],
)
def test_only_a_page_below_another_article_is_its_attachment(path, parent, rejection):
    links = [Link(HOME + parent, 0.9, 0.0, 0.0)]
    assert why_not_news(HOME + path, article(Kind.NEWS), LISTED, lambda: links) is rejection


@pytest.mark.parametrize(
    ("referral", "confidence", "rejection"),
    [
        (replace(LISTED, has_proven_pattern=True), 0.55, None),
        (replace(LISTED, has_proven_pattern=True), 0.95, Rejection.OTHER),
        (LISTED, 0.55, Rejection.OTHER),
        (Referral(has_proven_pattern=True), 0.55, Rejection.OTHER),
    ],
)
def test_an_undated_page_has_the_benefit_of_the_doubt_if_its_pattern_has_given_articles(
    referral, confidence, rejection
):
    notice = article(Kind.OTHER, kind_confidence=confidence, published=None)
    assert why_not_news(URL, notice, referral, not_needed) is rejection


def test_a_company_that_describes_itself_is_told_from_news_of_it():
    profile = "澄川是一家工业软件服务商，专注于为制造企业提供数据解决方案。"
    report = "记者昨日获悉，工业软件服务商澄川已完成新一轮融资。"
    assert (newsloom.classify(profile).kind, newsloom.classify(report).kind) == ("about", "news")


def test_a_saved_encoder_judges_only_the_doubtful_pages(monkeypatch, proxy):
    from test_training import small_encoder, write_set

    pytest.importorskip("torch", reason="needs the train extra").manual_seed(0)
    name = small_encoder()[1]
    from newsloom.training import encoder, noise

    monkeypatch.setattr(noise, "written_texts", list)
    monkeypatch.setattr(noise, "notices", list)
    news, job = "the council said " * 8, "send your salary " * 8
    texts = [("news", news), ("recruitment", job)]
    rows = [("article", "/", "", {"class": kind, "text": text}) for kind, text in texts]
    write_set("noise", rows * 600)
    write_set("noise", rows, "dev")
    monkeypatch.setattr(noise, "_EPOCHS", 1)
    save_weights(Path("models/noise.npz"), encoder.train(Path("corpus"), 1, name, Path("models")))
    shutil.copytree("models", "damaged", ignore=shutil.ignore_patterns("noise-encoder"))

    def judged(folder, text, kind, confidence):
        doubtful = page(None, text, kind=kind, kind_confidence=confidence)
        return asyncio.run(judge_if_doubtful(doubtful, Models.found_in(folder))).kind

    assert judged("models", job, Kind.NEWS, 0.51) is Kind.RECRUITMENT
    assert judged("models", news, Kind.ADVERT, 0.51) is Kind.NEWS
    assert judged("models", job, Kind.NEWS, 0.95) is Kind.NEWS
    assert judged(None, job, Kind.NEWS, 0.51) is Kind.NEWS
    with pytest.raises(InputError, match="noise-encoder is damaged"):
        judged("damaged", job, Kind.NEWS, 0.51)

    monkeypatch.setattr(second_opinion, "is_doubtful", lambda read: True)
    asked = []

    def note(read, probabilities):
        asked.append(read.title)
        return read

    monkeypatch.setattr(second_opinion, "with_second_opinion", note)
    stories = [story(number) for number in range(3)]
    publish(proxy, stories)
    proxy.pages["/"] = list_page("News", stories)
    assert collect(models="models") == paths(stories)
    assert set(asked) == {each.title for each in stories}


FORUM_POST = '<script type="application/ld+json">{"@type": "DiscussionForumPosting", "headline": "Bridge"}</script>'
CODE = Block(BlockKind.CODE, "harbour serve --port 8080")


def doubtful_kind(path, html="<p>Text</p>", markup_logit=0.0, **fields):
    """The verdict on a page that reads like news, and is built only somewhat like an article."""
    read = replace(page("Bridge reopens", NEWS, f"https://courier.example{path}"), **fields)
    return classify_page(read, Page.parse(html, read.url).source, 0.95, markup_logit, Models()).kind


@pytest.mark.parametrize("path", ["/docs/2.1/bridges.html", "/Forum/bridge-12", "/en/services/bridges/"])
def test_a_folder_of_documentation_or_a_forum_decides_a_doubtful_page(path):
    assert doubtful_kind(path, published=None) is Kind.OTHER
    assert doubtful_kind(path, published=None, markup_logit=4.0) is Kind.NEWS
    assert doubtful_kind(path, published=None, markup_logit=None) is Kind.NEWS


@pytest.mark.parametrize("path", ["/local/bridge", "/forum/2024/06/bridge", "/local/forum", "/forum-opens/bridge"])
def test_a_like_word_elsewhere_in_the_path_decides_nothing(path):
    assert doubtful_kind(path, published=None) is Kind.NEWS


def test_a_thread_that_says_what_it_is_is_not_news():
    assert doubtful_kind("/t/bridge", FORUM_POST + "<p>Text</p>", published=None) is Kind.OTHER


def test_code_without_a_date_or_a_byline_is_documentation():
    blocks = (Block(BlockKind.PARAGRAPH, NEWS), CODE)

    assert doubtful_kind("/bridge", blocks=blocks, published=None, authors=()) is Kind.OTHER
    assert doubtful_kind("/bridge", blocks=blocks, published=None, authors=("Nell Ashcombe",)) is Kind.NEWS
