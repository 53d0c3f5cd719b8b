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
        ("en", "By Nell Ashcombe »", ["Nell Ashcombe"]),
        ("en", "Ashcombe, Nell T.", ["Nell T. Ashcombe"]),
        ("en", "By Nell Ashcombe and Toby Marchand CNN", ["Nell Ashcombe", "Toby Marchand"]),
        ("en", "nell ashcombe|AND toby marchand", ["nell ashcombe", "toby marchand"]),
        ("en", "No Author", []),
        ("de", "Autorin: Annika Rehwinkel, Leiterin der VHS in Erlenfeld", ["Annika Rehwinkel"]),
        ("ko", "서다온 인턴 기자", ["서다온"]),
        ("en", "By|Nell Ashcombe|,|Toby Marchand|,|The Ledger", ["Nell Ashcombe", "Toby Marchand"]),
        ("en", "By Nell Ashcombe, HarwickLive UK", ["Nell Ashcombe"]),
        ("en", "By Nell Ashcombe, Harwick Courier West", ["Nell Ashcombe"]),
        ("en", "By Nell Ashcombe (Brand Partner)", ["Nell Ashcombe"]),
        ("en", "By Nell Ashcombe, Toby McAllister", ["Nell Ashcombe", "Toby McAllister"]),
        ("en", "By|Nell Ashcombe|May 5, 2024|Consumer Advice", ["Nell Ashcombe"]),
        ("en", "By|Nell Ashcombe|In|Budget Travel", ["Nell Ashcombe"]),
        ("en", "Posted by:|admin|in|All News", ["admin"]),
        ("en", "Story and photos by Nell Ashcombe", ["Nell Ashcombe"]),
        ("en", "Recipe by|Nell Ashcombe", ["Nell Ashcombe"]),
        ("en", "Written by|Nell and Toby", ["Nell", "Toby"]),
        ("en", "Wed 8 May 2024|Nell Ashcombe", ["Nell Ashcombe"]),
        ("fr", "Par Odile VANTARD, Rémi COSTEL", ["Odile VANTARD", "Rémi COSTEL"]),
        ("pt", "Por Rita Valadim, g1 PI", ["Rita Valadim"]),
        ("it", "Di Marta E Soldini e Ugo Ferlan", ["Marta E Soldini", "Ugo Ferlan"]),
        ("hr", "Piše: Vesna Korlat", ["Vesna Korlat"]),
        ("de", "Politik · Annika Rehwinkel, Oskar Lind", ["Annika Rehwinkel", "Oskar Lind"]),
        ("de", "9. September 2025 um 15:46 Uhr|/|Oskar Lind", ["Oskar Lind"]),
        ("de", "Oskar Lind|Zuletzt geändert am 06.11.2023", ["Oskar Lind"]),
        ("de", "Text & Fotos:|Oskar Lind", ["Oskar Lind"]),
        ("de", "Kolumne von Oskar Lind", ["Oskar Lind"]),
        ("ko", "서영상 기자", ["서영상"]),
        ("ja", "Nell Ashcombe 著、森下 拓 訳", ["Nell Ashcombe"]),
        ("ja", "Posted on|2019年4月13日|by|kiritani", ["kiritani"]),
        ("zh", "2023-06-15 08:10|来源：青岚网|谭穗", ["谭穗"]),
        ("zh", "（来源：青岚广电新闻中心/裴若谷 编辑/温子衿）", ["裴若谷"]),
        ("zh", "上海青岚新闻网 裴若谷 2020-06-15 15:04", ["裴若谷"]),
        ("zh", "許蓋文／台北報導", ["許蓋文"]),
        ("zh", "國際中心|許蓋文|／綜合報導", ["許蓋文"]),
        ("zh", "本报讯（记者 央卓）大桥今天通车。", ["央卓"]),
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
        ("zh", "（转自微信公众号青岚夜话）", "青岚夜话"),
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
