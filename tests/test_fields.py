"""The choice of headline, time, authors and source, on whole pages."""

from datetime import UTC, datetime

import pytest
from newsroom import frame, story

import newsloom
from newsloom.extraction.by_network import read_article
from newsloom.extraction.fields.headlines import read_headline
from newsloom.extraction.fields.language import language_of
from newsloom.models import Models
from newsloom.page import Page

URL = "https://courier.example/local/harwick-footbridge.html"
STORY = story(0)
BODY = "".join(f"<p>{text}</p>" for text in STORY.paragraphs)
CHINESE_TITLE = "青岚大桥下月起夜间封闭施工"
CHINESE_BODY = (
    "<p>青岚大桥将从下月起夜间封闭施工，每晚十点至次日五点禁止机动车通行，行人和自行车不受影响。</p>"
    "<p>市政部门介绍，大桥已经使用二十多年，部分伸缩缝出现松动，这次将全部更换，并重新铺设桥面。</p>"
    "<p>施工期间，过往车辆可以绕行下游的柳岸大桥，两条夜班公交线路也将临时调整走向。</p>"
)
COMMENTS = (
    '<div id="comments"><h3>1 response</h3><div class="comment"><span class="author">By Una Garside</span> '
    '<time datetime="2024-07-03T10:00:00Z">3 July 2024</time><p>About time too.</p></div></div>'
)


def english(dateline="", after="", head=""):
    main = f"<article><h1>{STORY.title}</h1>{dateline}<div class='text'>{BODY}</div></article>{after}"
    return newsloom.extract(frame(STORY.title, main, head), URL)


def chinese(dateline="", after="", head=f"<title>{CHINESE_TITLE}</title>", before=""):
    main = f"<h1>{CHINESE_TITLE}</h1><div class='info'>{dateline}</div><div class='text'>{CHINESE_BODY}</div>{after}"
    return newsloom.extract(f"<html><head>{head}</head><body>{before}<div>{main}</div></body></html>", URL)


def json_ld(text, media_type="application/ld+json"):
    return f'<script type="{media_type}">{text}</script>'


DECLARED = '{"@type": "NewsArticle", "datePublished": "2024-03-04T09:15:00+01:00", "author": {"name": "Ida Marsh"}}'


@pytest.mark.parametrize(
    "head",
    [
        json_ld(f"//<![CDATA[\n{DECLARED}\n//]]>"),
        json_ld(f"<!-- {DECLARED} -->"),
        json_ld(f"{DECLARED};"),
        json_ld(DECLARED, "application/ld+json; charset=utf-8"),
        json_ld(f'{{"@graph": [{{"@type": "WebPage", "mainEntity": {DECLARED}}}]}}'),
        json_ld(
            '{"@type": "NewsArticle", "datePublished": {"@value": "2024-03-04T09:15:00+01:00"},'
            '"creator": {"@type": "Person", "givenName": "Ida", "familyName": "Marsh"}}'
        ),
        json_ld('{"@type": "NewsArticle", "url": "/other", "datePublished": "2021-01-01", "author": "Tom Reed"}')
        + json_ld(DECLARED.replace("{", f'{{"url": "{URL}", ', 1)),
        '<meta itemprop="datePublished" content="2024-03-04T09:15:00+01:00">'
        '<meta itemprop="author" content="Ida Marsh">',
    ],
)
def test_reads_structured_data_as_sites_write_it(head):
    article = english(head=head)
    assert (article.published, article.authors) == ("2024-03-04T09:15:00+01:00", ("Ida Marsh",))


@pytest.mark.parametrize(
    ("dateline", "head"),
    [
        ("<p>Updated 6 March 2024, 17:40</p><p>Published 4 March 2024, 09:15</p>", ""),
        ("<p><span>Updated 4 March 2024, 17:40</span> <span>Published 4 March 2024, 09:15</span></p>", ""),
        ("<p>Updated 5 March 2024, 08:00</p>", '<meta property="article:published_time" content="2024-03-04T09:15">'),
        ("<p>Updated 4 March 2024, 17:40</p>", '<meta property="article:published_time" content="2024-03-04T09:15">'),
        (
            "<time>6 March 2024, 17:40</time>",
            json_ld('{"@type": "Article", "datePublished": "2024-03-04T09:15", "dateModified": "2024-03-06T17:40"}'),
        ),
        (
            '<time datetime="2024-03-05T08:00">Posted: Mar 4, 2024 9:15 AM | Last Updated: March 5, 2024</time>',
            "",
        ),
    ],
)
def test_an_update_never_wins_over_publication(dateline, head):
    assert english(dateline, head=head).published == "2024-03-04T09:15:00"


@pytest.mark.parametrize(
    ("script", "published"),
    [
        ('var ct = "1711017720";', "2024-03-21T18:42:00+08:00"),
        ("var createTime = '2024-03-21 18:42';", "2024-03-21T18:42:00"),
        ('window.page = {"publish_time": 1711017720000};', "2024-03-21T18:42:00+08:00"),
        ('var list = [{"pubDate": "2024-03-21"}, {"pubDate": "2024-02-11"}];', None),
        ('var cache_time = "1711017720";', None),
    ],
)
def test_reads_a_time_that_is_only_in_a_script(script, published):
    assert chinese('<em id="publish_time"></em>', f"<script>{script}</script>").published == published


def test_reads_the_day_in_a_chinese_dateline():
    page = f"<h1>{CHINESE_TITLE}</h1><div>{CHINESE_BODY.replace('<p>', '<p>【2024年4月15日讯】', 1)}</div>"
    assert newsloom.extract(page, URL).published == "2024-04-15"


def test_a_comment_gives_neither_author_nor_time():
    article = english(after=COMMENTS)
    assert (article.authors, article.published) == ((), None)


def test_the_day_of_the_visit_is_no_time_of_publication():
    assert chinese(before="<div class='date'>今天是：2024年11月12日 星期二</div>").published is None


@pytest.mark.parametrize("name", ["eric", "k"])
def test_reads_a_user_name(name):
    article = english(f"<h4>Posted August 29th, 2007 by {name} </h4>")
    assert (article.authors, article.published) == ((name,), "2007-08-29")


@pytest.mark.parametrize(
    "dateline",
    [
        '2024-04-03 分类：<a href="/c/1">硬核观察</a>',
        '2024-04-03 <a href="/category/city">城市建设</a>',
        "<span>原创</span> <span>2024-04-03 16:05</span> <span>江苏</span>",
    ],
)
def test_a_category_or_a_place_is_neither_source_nor_author(dateline):
    article = chinese(dateline)
    assert (article.source, article.authors) == (None, ())


def test_reads_a_credit_after_the_body():
    article = chinese("2024-04-03", "<p>作者：<a href='/u/1'>梦晨</a> 译者：谭穗</p><p>Powered by Hexo</p>")
    assert article.authors == ("梦晨",)


@pytest.mark.parametrize(
    "other",
    [
        "<span>Reviewed by</span> <a class='author' href='/author/tom'>Tom Reed</a>",
        "<span>,</span> <a class='author' href='/author/wire'>Harwick Daily News</a>",
    ],
)
def test_a_reviewer_or_a_paper_is_no_coauthor(other):
    byline = f"<div class='byline'><span>By</span> <a class='author' href='/author/ida'>Ida Marsh</a> {other}</div>"
    assert english(byline).authors == ("Ida Marsh",)


def test_an_editor_who_is_marked_up_like_a_writer_is_no_author():
    byline = "<div class='byline'><span>Edited by</span> <a class='author' href='/author/tom'>Tom Reed</a></div>"
    assert english(byline).authors == ()


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("4 March 2024 - Helen Ashcombe", ("Helen Ashcombe",)),
        ("4 March 2024 - Coastal Planning", ()),
    ],
)
def test_a_person_in_the_dateline_is_the_author_and_a_section_is_not(line, authors):
    assert english(f"<p>{line}</p>").authors == authors


def test_reads_the_names_in_brackets_after_a_chinese_dateline():
    opening = "<p>青岚网5月14日电 (谭穗 裴若谷)记者从市政部门了解到，青岚大桥的夜间施工方案已经确定，工期约两个月。</p>"
    page = f"<title>{CHINESE_TITLE}</title><h1>{CHINESE_TITLE}</h1><div>{opening}{CHINESE_BODY}</div>"
    assert newsloom.extract(page, URL).authors == ("谭穗", "裴若谷")


def test_of_one_hour_in_two_zones_the_local_one_is_taken():
    head = (
        '<meta property="article:published_time" content="2024-03-04T19:15:00+00:00">'
        '<meta itemprop="datePublished" content="2024-03-04T19:15:00-08:00">'
    )
    assert english("<p>4 March 2024</p>", head=head).published == "2024-03-04T19:15:00-08:00"


def test_a_name_that_is_set_in_parts_is_one_author():
    byline = "<div class='byline'>By <a class='author' href='/author/ida'><span>Ida</span> <span>Marsh</span></a></div>"
    assert english(byline, head='<meta name="author" content="Ida Marsh">').authors == ("Ida Marsh",)


def test_reads_a_chinese_outlet_after_the_time():
    assert chinese("2024年04月03日 16:05 青岚晚报").source == "青岚晚报"


def test_a_writers_portrait_is_no_image_of_the_article():
    portrait = "<figure class='author-image'><img src='/ida.jpg' width='600' height='400'></figure>"
    lead = "<figure><img src='/bridge.jpg' width='900' height='600'></figure>"
    assert [image.url for image in english(portrait + lead).images] == ["https://courier.example/bridge.jpg"]


def test_is_less_sure_of_a_time_that_the_page_contradicts():
    declared = '<meta property="article:published_time" content="2024-03-0{}T09:15">'
    agreed, contradicted = (english("<time>4 March 2024</time>", head=declared.format(day)) for day in (4, 9))
    assert contradicted.evidence["published"].confidence < 0.9 < agreed.evidence["published"].confidence


def headline(markup, title):
    main = f"<article><h1>{markup}</h1><div class='text'>{BODY}</div></article>"
    return newsloom.extract(f"<html><head><title>{title}</title></head><body>{main}</body></html>", URL).title


def test_a_headline_loses_marks_that_are_no_part_of_it():
    assert headline(": Foot&shy;bridge to reopen&lt;br&gt;in May ¶", "Courier") == "Footbridge to reopen in May"


@pytest.mark.parametrize(
    ("pieces", "declared", "expected"),
    [
        (["Transport", "Footbridge to reopen"], "Footbridge to reopen", "Footbridge to reopen"),
        (["Transport", "Footbridge to reopen"], "Transport: Footbridge to reopen", "Transport: Footbridge to reopen"),
        (["Harwick", "Footbridge to reopen"], "Harwick Footbridge to reopen", "Harwick Footbridge to reopen"),
        (["Old", "footbridge to reopen"], "Footbridge to reopen", "Old footbridge to reopen"),
    ],
)
def test_a_kicker_never_runs_into_the_headline(pieces, declared, expected):
    assert read_headline(" ".join(pieces), pieces, [declared]) == expected


@pytest.mark.parametrize("dateline", ["<p>5 November 2021</p>", "<time datetime='2021-11-04T23:00Z'>5 Nov 2021</time>"])
def test_a_midnight_that_is_given_in_utc_is_the_day_shown(dateline):
    head = '<meta property="article:published_time" content="2021-11-04T23:00:00Z">'
    assert english(dateline, head=head).published == "2021-11-05"


@pytest.mark.parametrize(
    ("language", "sentence", "dateline"),
    [
        ("fr", "La passerelle du port rouvrira au printemps, après deux années de travaux. ", "Il y a 3 heures"),
        ("ru", "Пешеходный мост в порту откроется весной, после двух лет ремонта. ", "3 часа назад"),
        ("ko", "항구의 보행교가 2년간의 공사를 마치고 봄에 다시 문을 연다고 시는 밝혔다. ", "3시간 전"),
    ],
)
def test_reads_a_relative_time_under_the_headline(language, sentence, dateline):
    main = f"<h1>{sentence[:30]}</h1><div>{dateline}</div><div>{f'<p>{sentence * 3}</p>' * 4}</div>"
    page = Page.parse(f"<html lang={language}><body><article>{main}</article></body></html>", URL)
    article = read_article(page, Models(), fetched_at=datetime(2024, 5, 14, 12, tzinfo=UTC))
    assert article.published == "2024-05-14T09:00:00+00:00"


@pytest.mark.parametrize(("other", "published"), [("25/03/2024", "2024-03-04"), ("03/25/2024", "2024-04-03")])
def test_the_other_dates_of_a_page_say_whether_the_day_comes_first(other, published):
    teaser = f"<aside><a href='/ferry'>Ferry fares rise</a> {other}</aside>"
    assert english("<p>Published 04/03/2024</p>", teaser).published == published


def test_a_shown_time_gives_the_zone_of_its_attribute_in_utc():
    dateline = "<time datetime='2023-10-11T02:12:00Z'>October 10, 2023 at 10:12 PM</time>"
    assert english(dateline).published == "2023-10-10T22:12:00-04:00"


def test_a_day_in_the_description_is_an_events():
    head = '<meta name="description" content="The footbridge was closed on 28.12.2021">'
    assert english(head=head).published is None


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("The council said that the footbridge will reopen in the spring.", None, "en"),
        ("Die Brücke wird im Frühjahr wieder für Fußgänger und Radfahrer geöffnet.", "de-DE", "de"),
        ("Книга «On the Bridge and the Town that Built it» выйдет весной в издательстве университета.", "en", "ru"),
        ("Sillan korjaustyöt alkavat keväällä, ja ne kestävät kaupungin mukaan ainakin kaksi vuotta.", None, "fi"),
    ],
)
def test_the_text_says_its_language(text, declared, language):
    assert language_of(text, declared) == language
