import pytest

from newsloom.extraction.fields.bylines import read_names, read_source


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        (
            "en",
            "By Libby Strandberg, Toby Marchand and Andrea Kestrel",
            ["Libby Strandberg", "Toby Marchand", "Andrea Kestrel"],
        ),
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
        ("zh", "来源： 作者：裴若谷", None),
        ("en", "By Nell Ashcombe, Reuters", "Reuters"),
        ("de", "Quelle: Erlenfelder Bote", "Erlenfelder Bote"),
        ("en", "By Nell Ashcombe", None),
    ],
)
def test_source(language, text, source):
    assert read_source(text, language) == source
