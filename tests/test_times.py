from datetime import UTC, datetime

import pytest

from newsloom.extraction.fields.times import time_reader

NOW = datetime(2024, 1, 3, 10, 20, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("language", "region", "text", "expected"),
    [
        ("en", None, "2024-05-14T16:30:00.123Z", "2024-05-14T16:30:00+00:00"),
        ("en", None, "2024-05-14T16:30:00-0700", "2024-05-14T16:30:00-07:00"),
        ("zh", None, "中華民國113年5月14日", "2024-05-14"),
        ("zh", None, "發布日期：113-05-14", "2024-05-14"),
        ("zh", None, "24年5月14日", "2024-05-14"),
        ("ja", None, "令和元年5月1日", "2019-05-01"),
        ("ja", None, "平成30年5月23日 10時05分", "2018-05-23T10:05:00"),
        ("th", None, "14 พ.ค. 67", "2024-05-14"),
        ("th", None, "๑๔ พฤษภาคม พ.ศ. ๒๕๖๗", "2024-05-14"),
        ("fa", None, "۲۵ اردیبهشت ۱۴۰۳", "2024-05-14"),
        ("fa", None, "۱۴۰۳/۰۱/۰۱ ۱۰:۳۰", "2024-03-20T10:30:00"),
        ("ar", None, "١ رمضان ١٤٤٥ هـ", "2024-03-11"),
        ("ar", None, "24 نيسان / أبريل 2020", "2020-04-24"),
        ("hi", None, "१४ मई २०२४", "2024-05-14"),
        ("en", None, "Thu, 12 Sep 2024 08:47:00 +0000", "2024-09-12T08:47:00+00:00"),
        ("en", None, "Jan. 17, 2024 at 11:42 p.m. EST", "2024-01-17T23:42:00-05:00"),
        ("en", None, "12:05 AM ET, Wed July 3rd, 2024", "2024-07-03T00:05:00-04:00"),
        ("en", None, "Sept. 2, 2024, 5pm GMT+8", "2024-09-02T17:00:00+08:00"),
        ("en", None, "2 September 2024 17:00 IST", "2024-09-02T17:00:00"),
        ("en", None, "May 5, 2024 · 12 comments", "2024-05-05"),
        ("en", None, "May 5, 2024 10:00-11:00", "2024-05-05T10:00:00"),
        ("en", "US", "04/03/2024", "2024-04-03"),
        ("en", "GB", "04/03/2024", "2024-03-04"),
        ("en", "US", "25/03/2024", "2024-03-25"),
        ("en", None, "1715704200", "2024-05-14T16:30:00+00:00"),
        ("fr", None, "Publié le 1er août 2024 à 7h15", "2024-08-01T07:15:00"),
        ("de", None, "16. März 2024, 11.30 Uhr", "2024-03-16T11:30:00"),
        ("de", None, "28.09.19", "2019-09-28"),
        ("es", None, "3 de mayo de 2022", "2022-05-03"),
        ("ru", None, "9 октября 2020, 23:32", "2020-10-09T23:32:00"),
        ("fi", None, "9. lokakuuta 2020", "2020-10-09"),
        ("zh", None, "2024年4月3日 16时05分", "2024-04-03T16:05:00"),
        ("zh", None, "２０２４年０４月０３日下午4:05", "2024-04-03T16:05:00"),
        ("zh", None, "2012年01月17日10:32", "2012-01-17T10:32:00"),
        ("zh", None, "民國112年10月12日", "2023-10-12"),
        ("ja", None, "令和5年10月5日 午前11時20分", "2023-10-05T11:20:00"),
        ("ko", None, "입력 2020.05.04 오후 3:10", "2020-05-04T15:10:00"),
        ("en", None, "3 hours ago", "2024-01-03T07:20:00+00:00"),
        ("en", None, "2 days ago", "2024-01-01"),
        ("zh", None, "25分钟前", "2024-01-03T09:55:00+00:00"),
        ("zh", None, "昨天 18:05", "2024-01-02T18:05:00"),
        ("zh", None, "12-30 08:15", "2023-12-30T08:15:00"),
        ("de", None, "vor 2 Stunden", "2024-01-03T08:20:00+00:00"),
        ("fr", None, "Publié il y a une heure", "2024-01-03T09:20:00+00:00"),
        ("ru", None, "час назад", "2024-01-03T09:20:00+00:00"),
        ("ko", None, "3시간전", "2024-01-03T07:20:00+00:00"),
        ("ko", None, "어제 18:05", "2024-01-02T18:05:00"),
        ("en", None, "5 min read 3 days ago", "2023-12-31"),
        ("en", None, "1 hour, 20 minutes ago", "2024-01-03T09:00:00+00:00"),
        ("zh", None, "时间：10-06-08", "2010-06-08"),
        ("de", None, "Datum:19.11.2021", "2021-11-19"),
        ("de", None, "26 | 01 | 2022", "2022-01-26"),
        ("de", None, "29 / Dezember / 2022", "2022-12-29"),
        ("es", None, "26, Abril, 2022", "2022-04-26"),
        ("en", None, "08 Abril, 2016, 00:13", "2016-04-08T00:13:00"),
        ("en", None, "2025•01•08", "2025-01-08"),
        ("en", None, "11:45 AM - 7 Aug 15", "2015-08-07T11:45:00"),
        ("fr", None, "Publié le 27 Mar 20 à 9:21", "2020-03-27T09:21:00"),
        ("en", None, "Wed Oct 11 06:40:47 CEST 2023", "2023-10-11T06:40:47+02:00"),
        ("en", None, "20201123T05:02:35Z", "2020-11-23T05:02:35+00:00"),
        ("en", None, "20210504T132005+0200", "2021-05-04T13:20:05+02:00"),
        ("zh", None, "三月 29, 2020", "2020-03-29"),
        ("zh", None, "26 十二月 2020", "2020-12-26"),
        ("zh", None, "14 5 月, 2024", "2024-05-14"),
        ("zh", None, "03月25日, 2020", "2020-03-25"),
        ("zh", None, "二〇二四年十月二十三日", "2024-10-23"),
        ("vi", None, "ngày 14 tháng 5 năm 2024", "2024-05-14"),
        ("ar", None, "الجمعة 8 فيفري 2019", "2019-02-08"),
        ("ar", None, "8 أكتوبر 2019", "2019-10-08"),
    ],
)
def test_reads_a_time_as_exactly_as_it_is_given(language, region, text, expected):
    assert [stamp.isoformat() for stamp in time_reader(language, region).read(text, NOW)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "© 2024",
        "31 February 2024",
        "5 min read",
        "version 1.2.3",
        "3 hours ago",
        "May 5",
        "14 May 16 comments",
        "5 | 12 | 30",
        "2 out 2024",
    ],
)
def test_invents_no_time(text):
    assert time_reader("en").read(text) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "Updated May 15, 2024 9:00 Published May 14, 2024"), ("zh", "更新时间：2024-05-15 发布时间：2024-05-14")],
)
def test_tells_an_update_from_publication(language, text):
    assert [(stamp.day.day, stamp.is_update) for stamp in time_reader(language).read(text)] == [(15, True), (14, False)]
