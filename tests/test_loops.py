import numpy as np
import pytest

from newsloom.models import network
from newsloom.page import Page
from newsloom.page.arrays import run_sums
from newsloom.page.tags import TagRole


def test_run_sums_give_zeros_for_empty_runs():
    rows = np.array([[1], [2], [4]], np.float32)

    assert run_sums(rows, np.array([0, 0, 2, 2, 3, 3])).ravel().tolist() == [0, 3, 0, 4, 0]
    assert run_sums(rows[:0], np.array([0, 0])).tolist() == [[0]]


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
