import io
import tracemalloc
from datetime import date
from pathlib import Path

import pytest

from newsloom import InputError
from newsloom.records.period import as_day
from newsloom.text.spans import as_seconds
from newsloom.url_lists import read_url_list
from newsloom.watching.site_lists import read_site_list

A, B = "http://a.example/", "http://b.example/news"


def rows_of(text):
    return [(row.line, *(row.urls or [str(row.problem)])) for row in read_url_list(io.BytesIO(text.encode()))]


@pytest.mark.parametrize(
    "line",
    [
        f"{A} {B}",
        f"{A},{B}",
        f"{A}, {B}.",
        f"{A}；{B}。",
        f"新华网：{A}、人民网：{B}",
        f"1、{A}（新华网） 2.{B}(人民网)",
        f"新华网{A[:-1]}首页，《{B}》",
        f'- [Courier.com]({A}) and [the ledger]({B} "Ledger")',
        f"[{A}]({A})[b]({B})，两个",
        f"**{A}** (see {B}) # or http://c.example/",
        f"Ledger.com\t{A}\t{B}\thttp://c.example/logo.png\tdesk@c.example",
        f"| Courier | <{A}> |{B}|",
    ],
)
def test_the_addresses_on_a_line(line):
    assert rows_of(line) == [(1, A, B)]


@pytest.mark.parametrize(
    ("line", "urls"),
    [
        ("a.example, b.example/x http://c.example", ["https://a.example/", "https://b.example/x", "http://c.example/"]),
        ("1.www.a.example", ["https://www.a.example/"]),
        ("新华网www.a.example。", ["https://www.a.example/"]),
        ("163.example", ["https://163.example/"]),
        ("http://新闻.example/", ["http://xn--efvy88h.example/"]),
        ("http://[::1]:8000/a", ["http://[::1]:8000/a"]),
        ("http://a.example/0,1518,83,00.html", ["http://a.example/0,1518,83,00.html"]),
        ("http://a.example/wiki/Fen_(river)", ["http://a.example/wiki/Fen_(river)"]),
        ("http://a.example/2020/http://b.example/", ["http://a.example/2020/http://b.example/"]),
        ("http://a.example/桥，路", ["http://a.example/%E6%A1%A5%EF%BC%8C%E8%B7%AF"]),
    ],
)
def test_what_belongs_to_an_address(line, urls):
    assert rows_of(line) == [(1, *urls)]


@pytest.mark.parametrize(
    "text",
    [
        f"logo,url\nhttp://c.example/1,{A}\nhttp://c.example/2,{B}",
        f"Logo URL;Story URL\nhttp://c.example/1;{A}\nhttp://c.example/2;{B}",
        f"名称,图标,首页\n甲,http://c.example/1,{A}\n乙,http://c.example/2,{B}",
        f"#,media_url,title,url\n1,c.example,See http://c.example/,{A}\n2,c.example,Two,{B}",
        f'title\turl\n"Open quote\t{A}\n"Another\t{B}',
        f'\n{{"image": "http://c.example/1", "URL": "{A}"}}\n{{"id": 2, "link": "{B}"}}',
        f'```json\n{{"image": "http://c.example/1", "score": NaN, "url": "{A}"}}\n{{"url": "{B}"}}\n```',
        f"name,url\nCou\0rier,{A}\nLedger,{B}",
        f"国内：\n{A}\n{B}",
    ],
)
def test_the_column_of_addresses(text):
    assert rows_of(text) == [(2, A), (3, B)]


def test_every_row_is_accounted_for_by_its_first_line():
    text = (
        f'name,url,logo\nNone yet,,http://c.example/\n"Two\nlines",{A},\n\nname,url,logo\nBad,http://a:b@c.example/,\n'
    )
    [missing, found, refused] = rows_of(text)

    assert (missing, found) == ((2, "there is no web address"), (3, A))
    assert (refused[0], "password" in refused[1]) == (7, True)
    assert rows_of(f'{{"url": "{A}"}}\n{{"url": ') == [(1, A), (2, "this is not a JSON object")]
    assert rows_of(f"| Name | URL |\n|---|---|\n| A | {A} |") == [(3, A)]


def test_commas_in_a_plain_list_belong_to_its_addresses():
    assert rows_of(f"url\n{B},17a") == [(2, f"{B},17a")]
    assert rows_of(f"{B},17a\n{A}") == [(1, f"{B},17a"), (2, A)]
    assert rows_of(f"{B},Ledger\n{A},Courier") == [(1, B), (2, A)]


def test_a_json_document_is_refused():
    with pytest.raises(InputError, match="JSON Lines"):
        rows_of(f'[{{"url": "{A}"}}]')


def test_a_long_list_is_streamed_and_its_encoding_may_show_late():
    padding = "x" * 4000
    text = f"{padding}\t{A}\r" * 2000 + f"新华网是国家通讯社主办的综合新闻信息服务门户网站：{B}（新华网）"
    file = io.BytesIO(text.encode("gbk"))
    tracemalloc.start()
    *_, last = ((row.line, row.urls) for row in read_url_list(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert last == (2001, (B,))
    assert peak < len(text) / 2
    assert not file.closed


def test_a_bad_cell_is_named_by_file_and_line():
    Path("sites.csv").write_text(f"url,every\n{A},1h30m\n{B},soon\n")
    with pytest.raises(InputError, match=r"sites\.csv: line 3: 'soon' is not a span"):
        read_site_list(Path("sites.csv"))


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-03-05", " 2024/3/5 ", "2024.03.05", "20240305", "20240305093000", "２０２４－０３－０５"),
        *("2024年3月5日", "2024 年 3 月 5 号", "2024年3月5日 09:30", "2024年3月5日上午9点", "2024年3月5日 星期二"),
        *("5 March 2024", "5th of March, 2024", "Mar. 5, 2024", "05-Mar-2024", "Tue, 05 Mar 2024 09:30:00 GMT"),
        *("2024-03-05 09:30", "2024-03-05T23:30:00-08:00", "March 5, 2024 at 9:30 pm"),
    ],
)
def test_days(typed):
    assert as_day(typed) == date(2024, 3, 5)


def test_a_day_is_never_guessed():
    assert as_day("25/03/2024") == as_day("3/25/2024") == date(2024, 3, 25)
    with pytest.raises(InputError, match="two days"):
        as_day("03/05/2024")
    for typed in ("2024-02-30", "March 2024", "2024-03", "24-03-05", "202435", "soon", ""):
        with pytest.raises(InputError, match="not a date"):
            as_day(typed)


def test_spans():
    for typed in ("5400", "90m", "1h30m", "1H 30MIN", "1,5 hours", "1 hour and 30 minutes", "1小时30分钟", "1:30:00"):
        assert as_seconds(typed) == 5400
    for typed in ("1h30", "1:30", "1,000", "3.600", "500ms", "-1", "2 months", "400d", "nan", ""):
        with pytest.raises(InputError, match="not a span"):
            as_seconds(typed)
