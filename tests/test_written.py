"""Hard layouts that no network was trained on. The floors are a little below what the shipped weights reach."""

from pathlib import Path

import pytest

import newsloom
from newsloom.evaluation import evaluate
from newsloom.evaluation.blocks import block_texts, read_labelled_pages
from newsloom.evaluation.cleanness import cleanness, faults_of
from newsloom.models import Models

HELD = Path(__file__).parent / "written" / "held"
MIN_F1 = {"title": 0.95, "published": 0.95, "authors": 0.88, "images": 0.93}


@pytest.fixture(scope="module")
def pages():
    return read_labelled_pages(HELD, HELD / "roles.jsonl")


def test_most_bodies_are_clean_and_whole(pages):
    faults = []
    for page in pages:
        html = page.row.html()
        faults.append(faults_of(newsloom.extract(html, page.row.url).body, page.roles, block_texts(html)))

    shares = cleanness(faults)

    assert shares.both >= 0.82
    assert shares.whole >= 0.9


def test_most_fields_are_right(pages):
    scores = evaluate([page.row for page in pages], Models())

    assert {field: scores[field].f1 for field, floor in MIN_F1.items() if scores[field].f1 < floor} == {}
