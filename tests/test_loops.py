import numpy as np
import pytest

from newsloom.models import network
from newsloom.models.loops.vocabularies import known_rows
from newsloom.page import Page
from newsloom.page.tags import TagRole


@pytest.mark.parametrize("size", [0, 1, 5, 3000])
@pytest.mark.parametrize("highest", [2**32, 5000], ids=["even", "lopsided"])
def test_known_rows_are_those_that_a_plain_search_finds(size, highest):
    random = np.random.default_rng(size)
    vocabulary = np.unique(random.integers(highest, size=size, dtype=np.uint32))
    ends = np.array([0, 2**32 - 1], np.uint32)
    features = np.unique(
        [*vocabulary[::7], *vocabulary[-1:], *random.integers(highest, size=50, dtype=np.uint32), *ends]
    )

    assert known_rows(vocabulary, features).tolist() == np.flatnonzero(np.isin(vocabulary, features)).tolist()


def test_a_layer_reads_each_neighbour_and_the_mean_of_each_group():
    random = np.random.default_rng(0)
    size, hidden = 70, 5
    state = random.normal(size=(size, network.WIDTH)).astype(np.float32)
    neighbours = random.integers(size, size=(size, 2))
    groups = random.integers(size // 2, size=(size, 2))
    shapes = network.block_shapes("layer", 5 * network.WIDTH, hidden, network.WIDTH)
    weights = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}

    def mean(is_member):
        return state[is_member].sum(axis=0) / max(is_member.sum(), 1)

    children = [mean(groups[:, 0] == node) for node in range(size)]
    peers = [mean(groups[:, 1] == groups[node, 1]) for node in range(size)]
    read = np.hstack([state, *state[neighbours.T], children, peers], dtype=np.float32)
    backend = network.NumpyBackend()
    inputs = network.Inputs(state, neighbours, neighbours, groups)

    expected = state + network.decide(backend, weights, "layer", read)
    assert np.allclose(network.convolve(backend, weights, "layer", state, inputs), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("href", "is_profile"),
    [
        ("author/nell", True),
        ("/de/autoren/nell", True),
        ("/profile/nell", True),
        ("//courier.example/people/nell", True),
        ("/staff/", True),
        ("mailto:nell@courier.example", True),
        ("/autumn/people", False),
        ("/staffing/", False),
        ("", False),
    ],
)
def test_a_link_to_a_person_is_known_by_its_url(href, is_profile):
    graph = Page.parse(f'<p>By</p><p><a href="{href}">Nell</a></p>').graph
    assert graph.has(TagRole.PROFILE).any() == is_profile
