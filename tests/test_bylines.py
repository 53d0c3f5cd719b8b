import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.extraction.fields.bylines import read_names, read_source
from newsloom.extraction.fields.times import time_reader


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        (
            "en",
            "By Libby Strandberg, Toby Marchand and Andrea Kestrel",
            ["Libby Strandberg", "Toby Marchand", "Andrea Kestrel"],
        ),
        ("en", "By Petra Oduya, Los Angeles", ["Petra Oduya"]),
        ("en", "Institute for Coastal Science", ["Institute for Coastal Science"]),
        ("en", "PO|Petra Oduya|Staff Engineer", ["Petra Oduya"]),
        ("en", "Powered by Hexo", []),
        ("ru", "Текст: Вера Осинцева, фото: Глеб Шуваев", ["Вера Осинцева"]),
        ("hi", "कविता रघुवंशी, नई दिल्ली", ["कविता रघुवंशी"]),
        ("ko", "(서울=연합뉴스) 서다온·한도윤 기자", ["서다온", "한도윤"]),
        ("ko", "사진=서다온 기자", []),
        ("ja", "【ワシントン=桐谷奈緒】", ["桐谷奈緒"]),
        ("ja", "社会部 桐谷奈緒", ["桐谷奈緒"]),
        ("th", "โดย ปาริชาติ แสงอรุณรุ่ง", ["ปาริชาติ แสงอรุณรุ่ง"]),
        ("zh", "谭穗 裴若谷 本报记者 冉启帆", ["谭穗", "裴若谷", "冉启帆"]),
        ("zh", "【青嵐新聞／裴若谷】", ["裴若谷"]),
        ("zh", "（武汉14日讯）大桥今天通车。", []),
        ("zh", "他在接受采访时表示，大桥将如期通车。", []),
        ("en", "By|Nell Ashcombe|, Senior Political Correspondent", ["Nell Ashcombe"]),
        ("en", "Posted on May 5, 2024 by Nell Ashcombe in Local News", ["Nell Ashcombe"]),
        ("en", "Nell Ashcombe, Associated Press", ["Nell Ashcombe"]),
        ("en", "Nell Ashcombe The Associated Press", ["Nell Ashcombe"]),
        ("en", "By Toby Marchand, Jr. | toby@courier.example", ["Toby Marchand Jr."]),
        ("en", "Reporting by Nell Ashcombe; Editing by Toby Marchand", ["Nell Ashcombe"]),
        ("en", "Posted May 5, 2024 by admin", ["admin"]),
        ("en", "admin", []),
        ("en", "By Harwick Courier", []),
        ("en", "Photo by Toby Marchand", []),
        ("de", "Von unserer Redakteurin Annika Rehwinkel|E-Mail schreiben", ["Annika Rehwinkel"]),
        ("de", "Annika von Rehwinkel und Oskar Lind", ["Annika von Rehwinkel", "Oskar Lind"]),
        ("zh", "本报讯（记者 欧阳沐、谭穗 通讯员 冉启帆）昨天，地铁开始试运行。", ["欧阳沐", "谭穗", "冉启帆"]),
        ("zh", "来源：青岚晚报 作者：裴若谷 责任编辑：温子衿", ["裴若谷"]),
        ("zh", "〔記者許蓋文／台北報導〕燈塔修復成功。", ["許蓋文"]),
        ("zh", "记者 裴若谷/文 温子衿/摄", ["裴若谷"]),
        ("zh", "记者从市交通局获悉，大桥将封闭。", []),
        ("zh", "（摄影记者 温子衿）", []),
        ("zh", "责任编辑：温子衿", []),
        ("zh", "2024/03/19 18:58 裴若谷 谭穗 報導", ["裴若谷", "谭穗"]),
        ("zh", "警方正在调查。(谭穗裴若谷)", ["谭穗", "裴若谷"]),
        ("zh", "（青岚网记者晚舟综合报导）大桥将封闭。", ["晚舟"]),
        ("zh", "作者簡介：", []),
        (None, "記者許蓋文報道", ["許蓋文"]),
        ("de", "06.11.2023 13:30 von Annika Rehwinkel", ["Annika Rehwinkel"]),
        ("en", "May 4, 2024 10:05 p.m. EST Petra Oduya", ["Petra Oduya"]),
        ("es", "28/01/2024 - 18:24 hs.", []),
    ],
)
def test_names(language, text, names):
    assert read_names(text, language, ["Harwick Courier"]) == names


@pytest.mark.parametrize(
    ("language", "text", "source"),
    [
        ("zh", "2024-04-03 16:05 来源：青岚晚报 作者：裴若谷", "青岚晚报"),
        ("zh", "来源：|青岚网-青岚晚报|字号", "青岚网-青岚晚报"),
        ("zh", "2024-04-03 16:05|青岚晚报", "青岚晚报"),
        ("zh", "2024年04月03日 16:05 青岚晚报", "青岚晚报"),
        ("zh", "岚声|·|2024年04月03日 16:05", "岚声"),
        ("zh", "来源： 作者：裴若谷", None),
        ("zh", "記者許蓋文／台南報導", None),
        ("zh", "来源：疾控中心", "疾控中心"),
        ("zh", "國際中心／綜合報導", None),
        ("en", "4 May 2024|Photo: Reuters", None),
        ("en", "By Nell Ashcombe, Reuters", "Reuters"),
        ("de", "Quelle: Erlenfelder Bote", "Erlenfelder Bote"),
        ("en", "By Nell Ashcombe", None),
    ],
)
def test_source(language, text, source):
    assert read_source(text, language) == source


PIECES = [
    *"|/:：、,()（）【】·=. ",
    *[
        "By",
        "and",
        "Nell",
        "Desk",
        "记者",
        "作者",
        "文",
        "来源",
        "北京",
        "报道",
        "谭穗",
        "新闻",
        "기자",
        "서다온",
        "記者",
        "令和",
        "民國",
        "年",
        "月",
        "日",
        "元",
    ],
    *["0", "1", "13", "31", "99", "113", "1403", "1445", "2567", "2024", "۱۴", "พ.ค.", "رمضان", "اسفند"],
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_tidy_names_and_possible_days(text):
    for language in ("en", "zh", "ja", "ko", "th", "fa", "ar"):
        values = [*read_names(text, language, cued=True), *filter(None, [read_source(text, language)])]
        assert all(value == value.strip() and "|" not in value for value in values)
        assert all(1900 <= stamp.day.year <= 2099 for stamp in time_reader(language).read(text))
