from pathlib import Path

import numpy as np
import orjson
import pytest
from newsroom import story, story_page

import newsloom
from newsloom.models import SHIPPED, Models, content, load_weights, network, save_weights
from newsloom.page import Page
from newsloom.page.cues import CUE_KINDS

NO_CUE_WORDS = orjson.dumps({kind: [] for kind in CUE_KINDS})


def probabilities(weights):
    return content.read_content(weights, Page.parse(story_page(story(1)))).probabilities


def test_a_network_reads_the_cue_words_of_its_file_and_not_of_the_language_files(tmp_path, monkeypatch):
    shipped = Models().content
    before = probabilities(shipped)
    save_weights(tmp_path / "content.npz", {**shipped, "cue_words": np.frombuffer(NO_CUE_WORDS, np.uint8)})
    monkeypatch.setattr(content, "current_cue_words", lambda: NO_CUE_WORDS)

    assert np.array_equal(probabilities(shipped), before)
    assert not np.array_equal(probabilities(Models.found_in(tmp_path).content), before)


def test_a_network_without_its_cue_words_must_be_rebuilt(tmp_path):
    with np.load(SHIPPED / "content.npz") as stored:
        np.savez(tmp_path / "content.npz", **{key: stored[key] for key in set(stored) - {"cue_words", "version"}})

    with pytest.raises(newsloom.InputError, match="newsloom rebuild"):
        Models.found_in(tmp_path)


def test_a_model_of_other_features_is_refused_with_the_command_that_rebuilds_it(tmp_path):
    path = Path(tmp_path, "content.npz")
    np.savez(path, feature_version=0)
    with pytest.raises(newsloom.InputError) as without_labels:
        load_weights(path)
    (tmp_path / "labels").mkdir()
    with pytest.raises(newsloom.InputError) as with_labels:
        load_weights(path)

    assert f"'newsloom rebuild {tmp_path} LABELS'" in str(without_labels.value)
    assert f"'newsloom rebuild {tmp_path}'" in str(with_labels.value)


@pytest.mark.parametrize("rows", [1, 24, 25, 48, 1000])
def test_a_product_in_blocks_is_the_product(rows):
    random = np.random.default_rng(rows)
    values = random.random((rows, 256), np.float32)
    matrix = random.random((256, 32), np.float32)

    assert np.allclose(network.NumpyBackend().product(values, matrix), values @ matrix)
