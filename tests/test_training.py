import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from newsroom import JOB, SENTENCES, list_page, story, story_page

from newsloom.evaluation import evaluate
from newsloom.evaluation.blocks import block_hash
from newsloom.evaluation.corpus import read_index
from newsloom.models import Models, network, save_weights
from newsloom.models import content as content_model
from newsloom.models.roles import ROLES, read_roles
from newsloom.page import Page

torch = pytest.importorskip("torch", reason="needs the train extra")

from newsloom.training import content, fitting, links, roles  # noqa: E402


def write_set(name, rows, split="train"):
    folder = Path("corpus", name, split)
    folder.mkdir(parents=True)
    lines = []
    for number, (kind, path, html, labels) in enumerate(rows):
        (folder / f"{number}.html").write_text(html, "utf-8")
        row = {"id": str(number), "site": f"site{number}", "lang": "en", "kind": kind, "labels": labels}
        lines.append(json.dumps(row | {"url": f"https://courier.example{path}"}))
    (folder / "index.jsonl").write_text("\n".join(lines))
    return read_index(folder / "index.jsonl")


def article_rows(numbers):
    for each in map(story, numbers):
        labels = {
            "title": each.title,
            "body": "\n".join(each.paragraphs),
            "published": str(each.day),
            "authors": [each.author],
        }
        yield "article", each.path, story_page(each), labels


def list_rows(numbers):
    for number in numbers:
        listed = [story(number + step) for step in range(3 + number % 4)]
        labels = {
            "article_links": [f"https://courier.example{each.path}" for each in listed],
            "section_links": ["https://courier.example/business/"],
            "next_page": "https://courier.example/local/page/2/",
        }
        yield "section", "/local/", list_page("Local", listed, "/local/page/2/"), labels


@pytest.mark.parametrize(
    ("module", "name", "rows"), [(content, "articles", article_rows), (links, "listings", list_rows)]
)
def test_a_network_learns_from_labels_and_the_seed_fixes_its_weights(module, name, rows, monkeypatch):
    monkeypatch.setattr(module, "SCHEDULE", replace(module.SCHEDULE, epochs=25))
    write_set(name, rows(range(32)))
    held_out = write_set(name, rows(range(100, 106)), "held-out")
    weights, again = (module.train(Path("corpus"), seed=1) for _ in range(2))
    save_weights(Path("models", module.__name__.rpartition(".")[2] + ".npz"), weights)

    assert all(np.array_equal(weights[key], again[key]) for key in weights)
    assert min(score.f1 for score in evaluate(held_out, Models.found_in(Path("models"))).values()) > 0.9


def small_encoder():
    """An untrained BERT in a folder, which is loaded just as a published one is."""
    transformers = pytest.importorskip("transformers", reason="needs the train extra")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join([*JOB, *SENTENCES]).lower().split()))]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained("encoder")
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **shape)).save_pretrained("encoder")
    return ["--encoder", "encoder"]


@pytest.mark.parametrize("options", [list, small_encoder], ids=["alone", "with an encoder"])
def test_the_train_command_writes_a_noise_model_that_works(command, options):
    def rows(numbers):
        for number in numbers:
            yield "article", "/", "", {"class": "news", "text": " ".join(story(number).paragraphs)}
            yield "other", "/", "", {"class": "recruitment", "text": f"{JOB[number % 3]} {JOB[number % 2]}"}

    write_set("noise", rows(range(100)))
    held_out = write_set("noise", rows(range(200, 206)), "held-out")
    write_set("noise", rows(range(100, 110)), "dev")
    done = command("train", "noise", "--corpus", "corpus", "--out", "models", *options())

    assert done.returncode == 0
    assert ("the encoder: keeps" in done.stderr) == (options is small_encoder)
    assert {score.f1 for score in evaluate(held_out, Models.found_in(Path("models"))).values()} == {1}


def test_numpy_serves_what_pytorch_trains():
    weights = Models().content
    inputs, layout = content_model.content_inputs(Page.parse(story_page(story(0))))
    tensors = {
        name: each if name in {"vocabulary", "version"} else torch.from_numpy(each) for name, each in weights.items()
    }
    twice = fitting.side_by_side([inputs] * 2)

    _, served = content_model.forward(network.NumpyBackend(), weights, inputs, [layout])
    _, trained = content_model.forward(fitting.TorchBackend(0), tensors, twice, [layout] * 2)

    assert np.allclose(np.vstack([served, served]), trained.numpy(), atol=1e-3)


def test_training_takes_the_unlabelled_pages_that_the_project_has_labels_for():
    write_set("articles", article_rows(range(2)))
    labelled = read_index(Path(__file__).parent.parent / "labels" / "fields-zh.jsonl")[0]
    folder = Path("corpus", "unlabelled", "stories")
    folder.mkdir(parents=True)
    rows = [{"id": name, "kind": "article", "labels": {}} for name in (labelled.id, "another")]
    (folder / "index.jsonl").write_text("\n".join(map(json.dumps, rows)))

    (added,) = content.training_rows(Path("corpus"))[2:]

    assert (added.path, added.labels) == (folder / f"{labelled.id}.html", labelled.labels)


def test_further_training_starts_from_the_shipped_network(monkeypatch):
    monkeypatch.setattr(content, "FURTHER_SCHEDULE", replace(content.FURTHER_SCHEDULE, epochs=2))
    write_set("articles", article_rows(range(8)))
    shipped = Models().content
    weights = content.train_further(Path("corpus"), seed=1)

    assert np.array_equal(weights["vocabulary"], shipped["vocabulary"])
    assert 0 < np.abs(weights["heads"] - shipped["heads"]).max() < 0.01


def test_the_role_network_learns_from_a_file_of_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    promo = "Subscribe to our newsletter and follow us for more."

    def page_of(each):
        return story_page(each, "".join(f"<p>{text}</p>" for text in (*each.paragraphs, promo)))

    stories = [story(number) for number in range(12)]
    write_set("articles", [("article", each.path, page_of(each), {}) for each in stories])
    with Path("roles.jsonl").open("w") as file:
        for number, each in enumerate(stories):
            lines = [(each.title, "headline"), *((text, "text") for text in each.paragraphs), (promo, "promo")]
            blocks = [[block_hash(text), role] for text, role in lines]
            print(json.dumps({"id": str(number), "folder": "articles/train", "blocks": blocks}), file=file)

    weights = roles.train(Path("corpus"), [Path("roles.jsonl")])

    unseen = story(20)
    page = Page.parse(page_of(unseen))
    texts = [page.graph.text(node) for node in page.graph.line_nodes]
    selected = np.flatnonzero([text in (*unseen.paragraphs, promo) for text in texts])
    reading = read_roles(weights, page, selected, None)
    found = {texts[line]: ROLES[row.argmax()] for line, row in zip(reading.lines, reading.probabilities, strict=True)}
    assert {found[text] for text in unseen.paragraphs} == {"text"}
    # Thirty steps teach which side a line is on, and not yet its exact role.
    assert found[promo] in {"promo", "boilerplate"}
