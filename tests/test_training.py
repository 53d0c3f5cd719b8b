import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from newsroom import JOB, SENTENCES, list_page, story, story_page

from newsloom.evaluation import evaluate
from newsloom.evaluation.blocks import block_hash, read_labelled_pages
from newsloom.evaluation.corpus import read_index
from newsloom.models import Models, network, save_weights
from newsloom.models import content as content_model
from newsloom.models.roles import ROLES, read_roles
from newsloom.page import Page

torch = pytest.importorskip("torch", reason="needs the train extra")

from newsloom.training import content, fitting, halves, links, model_labels, roles  # noqa: E402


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


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))


@pytest.fixture
def own_labels(monkeypatch):
    """A corpus of three articles and two unlabelled pages, with files of model labels that are still empty."""
    write_set("articles", article_rows(range(3)))
    write_lines(
        Path("corpus/unlabelled/stories/index.jsonl"), [{"id": name, "kind": "article", "labels": {}} for name in "ab"]
    )
    write_lines(Path("written/index.jsonl"), [{"id": "w", "kind": "article", "labels": {}}])
    Path("written/roles.jsonl").touch()
    monkeypatch.setattr(model_labels, "WRITTEN_PAGES", Path("written"))
    for name in ("FIELD_LABELS", "ROLE_LABELS", "HELD_LABELS"):
        monkeypatch.setattr(model_labels, name, Path(name))
        Path(name).touch()
    write_lines(model_labels.FIELD_LABELS, [{"id": "a", "labels": {"title": "Bridge closed"}}])


def test_model_labels_fill_only_what_a_row_lacks(own_labels):
    labels = {"title": "Another headline", "source": "Harbour Wire"}
    write_lines(model_labels.FIELD_LABELS, [{"id": name, "labels": labels} for name in ("0", "a")])

    rows = {row.id: row.labels for row in content.training_rows(Path("corpus"))}

    assert set(rows) == {"0", "1", "2", "a", "w"}
    assert (rows["0"]["title"], rows["0"]["source"]) == (story(0).title, "Harbour Wire")
    assert rows["a"] == labels


def test_no_page_of_a_held_out_site_is_trained_on(own_labels):
    write_lines(model_labels.HELD_LABELS, [{"id": "elsewhere", "site": "site1"}])

    assert [row.id for row in content.training_rows(Path("corpus"))] == ["0", "2", "a", "w"]


def test_line_roles_replace_the_data_sets_body(own_labels):
    first, second, third = story(0).paragraphs[:3]
    blocks = [[block_hash(first), "text"], [block_hash(second), "promo"], [block_hash(third), "note"]]
    write_lines(model_labels.ROLE_LABELS, [{"id": "0", "folder": "articles/train", "blocks": blocks}])

    assert content.training_rows(Path("corpus"))[0].labels["body"] == f"{first}\n{third}"


def test_each_page_has_a_half_that_never_saw_its_site(monkeypatch):
    write_set("articles", article_rows(range(8)))
    monkeypatch.setattr(content, "fit_content", lambda pages, *_: {variants[0].site for variants in pages})

    seen = halves.train(Path("corpus"))

    rows = content.training_rows(Path("corpus"))
    assert set.union(*seen.networks) == {row.site for row in rows}
    assert not any(row.site in seen.stranger_to(row) for row in rows)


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

    weights = roles.train(
        read_labelled_pages(Path("corpus"), Path("roles.jsonl")), halves.Halves((Models().content,) * 2)
    )

    unseen = story(20)
    page = Page.parse(page_of(unseen))
    texts = [page.graph.text(node) for node in page.graph.line_nodes]
    selected = np.flatnonzero([text in (*unseen.paragraphs, promo) for text in texts])
    reading = read_roles(weights, page, selected, None)
    found = {texts[line]: ROLES[row.argmax()] for line, row in zip(reading.lines, reading.probabilities, strict=True)}
    assert {found[text] for text in unseen.paragraphs} == {"text"}
    # Thirty steps teach which side a line is on, and not yet its exact role.
    assert found[promo] in {"promo", "boilerplate"}
