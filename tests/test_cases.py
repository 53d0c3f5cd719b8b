import json
from datetime import datetime
from pathlib import Path

import pytest

import newsloom

CASES = Path(__file__).parent / "cases"
ROWS = [json.loads(line) for line in (CASES / "index.jsonl").read_text("utf-8").splitlines()]


def to_the_minute(stamp):
    return stamp and (stamp if len(stamp) == 10 else datetime.fromisoformat(stamp).isoformat(timespec="minutes"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_case(row):
    article = newsloom.extract((CASES / f"{row['id']}.html").read_bytes(), row["url"])
    found, expected = article.to_dict(), dict(row["labels"])
    body = " ".join(article.body.split())

    assert [passage for passage in expected.pop("with") if body.count(passage) != 1] == []
    assert [passage for passage in expected.pop("without") if passage in body] == []
    assert to_the_minute(article.published) == to_the_minute(expected.pop("published"))
    found["images"] = [picture.url for picture in article.images]
    assert {field: found[field] for field in expected} == expected
    assert article.kind == "news"
    assert article.paywalled == ("paywall" in row["id"])
