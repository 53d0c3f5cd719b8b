"""From selectors and patterns to a tuned model to better results, on pages that the shipped models get wrong."""

import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from newsroom import frame, story, story_page
from trials import publish

import newsloom

pytest.importorskip("torch")

HOME = "http://courier.example"


def save(pages):
    Path("saved").mkdir()
    for number, html in enumerate(pages):
        Path(f"saved/{number}.html").write_text(html, "utf-8")


def unusual(each):
    """The real headline is in a plain box, and the last paragraph is another story's."""
    paragraphs = "".join(f"<p>{text}</p>" for text in each.paragraphs)
    other = f'<p class="elsewhere">Farmers brought in the barley {each.day.day} days early, after a dry spring.</p>'
    main = f'<h1>Local affairs, day {each.day.day}</h1><div class="zeile">{each.title}</div>'
    main += f'<div class="inhalt">{paragraphs}{other}</div>'
    return frame(f"Local affairs, day {each.day.day}", main)


def test_content(command):
    save(unusual(story(number)) for number in range(20))
    command("label", "saved", "--title", ".zeile", "--body", ".inhalt", "--leave-out", ".elsewhere", "--url", HOME)
    done = command("train", "content")
    assert "new precision" in done.stdout
    assert "too few to tell" in done.stderr

    wanted = (story(33).title, "\n\n".join(story(33).paragraphs))
    old, new, nameless = (
        newsloom.extract(unusual(story(33)), url, models=models)
        for url, models in ((HOME, None), (HOME, "models"), (None, "models"))
    )
    assert old.title != wanted[0]
    assert old.body != wanted[1]
    assert (new.title, new.body) == (nameless.title, nameless.body) == wanted
    assert new.read_by != old.read_by
    elsewhere = (story_page(story(1)), "http://ledger.example/a")
    assert newsloom.extract(*elsewhere, models="models") == newsloom.extract(*elsewhere)


def test_links(command):
    def listed(number):
        stories = [story(number * 8 + k) for k in range(8)]
        items = (
            f'<li class="{"paid" if k % 4 == number % 4 else "own"}"><a href="{s.path}">{s.title}</a>'
            for k, s in enumerate(stories)
        )
        return frame("News", f"<ul>{''.join(items)}</ul>")

    save(map(listed, range(12)))
    command("label", "saved", "--stories", ".own", "--sections", ".menu", "--url", HOME)
    assert command("train", "links", "--seed", 3).returncode == 0
    assert [len(newsloom.find_links(listed(21), HOME, models=models).articles) for models in (None, "models")] == [8, 6]

    tuned = outdate("models/links.npz")
    shutil.rmtree("labels")
    assert command("rebuild", "models").returncode == 0
    with np.load("models/links.npz") as rebuilt:
        assert [name for name in tuned if not np.array_equal(tuned[name], rebuilt[name])] == []


def outdate(path):
    """Makes the model one of an earlier release, and gives its arrays as they were."""
    with np.load(path) as stored:
        arrays = dict(stored)
    np.savez(path, **(arrays | {"feature_version": np.array(0)}))
    with pytest.raises(newsloom.InputError, match="newsloom rebuild"):
        newsloom.classify("A text.", models=Path(path).parent)
    return arrays


def sport(number):
    random = Random(number)
    teams = random.sample(["Rovers", "Harriers", "Athletic", "Wanderers", "Rangers", "Albion"], 2)
    lines = [
        f"{teams[0]} beat {teams[1]} by {random.randint(2, 5)} goals on Saturday to climb the league table.",
        f"The striker scored in minute {random.randint(2, 90)} after a corner, and the goalkeeper saved a penalty.",
        f"The coach of {teams[1]} said that his players had defended badly in the second half of the match.",
        f"Some {random.randint(2, 90)} hundred fans watched the game, and the cup tie with {teams[0]} is next week.",
    ]
    title = f"{teams[0]} beat {teams[1]} in round {number}"
    return replace(story(number, "sport"), title=title, paragraphs=tuple(random.sample(lines, 3)))


def test_noise(command, proxy):
    def collect(numbers, db, **options):
        publish(proxy, "courier.example", numbers, each_page=99)
        proxy.pages |= {HOME + story(number).path: story_page(sport(number)) for number in numbers if number % 8 < 3}
        return [article.title for article in newsloom.collect(HOME, db, delay=0, **options)]

    assert len(collect(range(40), "newsloom.db")) == 40
    patterns = [each for place in ("harwick", "eastfield", "northgate") for each in ("--noise", f"/{place}-")]
    command("label", "courier.example", *patterns, "--news", "*")
    assert command("train", "noise").returncode == 0

    # A folder of 0.1.0 carries no labels.
    outdate("models/noise.npz")
    shutil.rmtree("models/labels")
    assert "newsloom rebuild models LABELS" in command("rebuild", "models").stderr
    assert command("rebuild", "models", "labels").returncode == 0
    assert Path("models/labels/noise-model/tuning.json").exists()

    assert sorted(collect(range(64, 80), "later.db", models="models")) == sorted(
        story(n).title for n in range(64, 80) if n % 8 >= 3
    )
    assert newsloom.classify(story(90).paragraphs[0], models="models").kind == "news"
