import pytest

from newsloom.text.encoding import decode

CHINESE = "大桥今天通车，两岸的居民不用再绕行了。"
JAPANESE = "新しい橋が今日開通し、住民は遠回りをしなくてよくなった。"
GERMAN = "Die Brücke über den Fluss ist für Fußgänger geöffnet."
LATIN_HEADER = "text/html; charset=ISO-8859-1"
WITH_A_CUT_CHARACTER = "桥".encode()[:2] + f"...<p>{CHINESE}".encode()


@pytest.mark.parametrize(
    ("data", "content_type", "text"),
    [
        (f"<p>{CHINESE}".encode("gbk"), LATIN_HEADER, CHINESE),
        (f"<meta charset=gb2312><p>{CHINESE}".encode("gbk"), LATIN_HEADER, CHINESE),
        (f"<meta charset=utf-8><p>{GERMAN}".encode("latin-1"), LATIN_HEADER, GERMAN),
        (f"<meta charset=gb2312><p>{CHINESE}".encode(), None, CHINESE),
        (f"<p>{JAPANESE}".encode("iso2022_jp"), None, JAPANESE),
        (b"<meta charset=utf-8>" + WITH_A_CUT_CHARACTER, None, CHINESE),
        (WITH_A_CUT_CHARACTER, "text/html; charset=utf-8", CHINESE),
        (f"<p>{CHINESE}桥".encode()[:-1], None, CHINESE),
        (b"<pre>C:\\news ~ \x1b[1mbold", None, "C:\\news ~ \x1b[1mbold"),
    ],
)
def test_the_text_survives_a_wrong_label_or_a_cut(data, content_type, text):
    assert text in decode(data, content_type)
