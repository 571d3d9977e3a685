import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jaxevo import Graph

RATES = ("nudge", "rewire", "add_link", "remove_link", "add_neuron", "remove_neuron")
COUNT = 20_000
vary = jax.jit(Graph.vary)


def only(name, **settings):
    return Graph(7, 2, **{rate: 0 for rate in RATES if rate != name}, **settings)


def assert_valid(networks):
    n = jax.device_get(networks)
    neurons = np.arange(n.bias.shape[1]) < n.neurons[:, None]
    links = np.arange(n.weight.shape[1]) < n.links[:, None]
    assert (neurons.sum(axis=1) == n.neurons).all() and (links.sum(axis=1) == n.links).all()
    assert (n.neurons >= n.outputs).all()
    assert not (n.bias[~neurons].any() or n.source[~links].any() or n.target[~links].any() or n.weight[~links].any())
    assert np.isin(np.append(n.bias, n.weight), np.arange(-2, 2.5, 0.5)).all()
    nodes = (n.inputs + n.neurons)[:, None]
    assert ((n.source >= 0) & (n.source < nodes) & (n.target >= n.inputs) & (n.target < nodes))[links].all()
    assert not ((n.source >= n.inputs) & (n.source < n.first_hidden))[links].any()
    pairs = np.sort(np.where(links, 1000 * n.source + n.target, -1 - np.arange(links.shape[1])))
    assert np.diff(pairs).all()


def assert_rate(happened, rate):
    assert abs(np.mean(happened) - np.mean(rate)) < 4.5 * np.sqrt(np.mean(rate * (1 - rate)) / np.size(happened))


@pytest.fixture(scope="module")
def parents():
    return jax.device_get(jax.jit(lambda key: Graph(7, 2).sample(key, COUNT))(jax.random.key(0)))


def children_of(parents, name):
    children = jax.device_get(vary(only(name), jax.random.key(1), parents)[0])
    assert_valid(children)
    return children


def test_new_networks_are_uniform_over_the_papers_sizes(parents):
    assert_valid(parents)
    for values, least, most in (
        (parents.neurons - 2, 10, 20),
        (parents.links, 20, 45),
        (parents.weight[:, :20] * 2, -4, 4),
    ):
        found, counts = np.unique(values, return_counts=True)
        assert found.tolist() == list(range(least, most + 1))
        assert stats.chisquare(counts).pvalue > 1e-4


@jax.jit
def lineage(graph, key):
    def step(networks, key):
        return (children := graph.vary(key, networks)[0]), children

    descendants = jax.lax.scan(step, graph.sample(key, 8), jax.random.split(key, 150))[1]
    return jax.tree.map(lambda leaf: jax.lax.collapse(leaf, 0, 2), descendants)


@pytest.mark.parametrize(
    "graph",
    [Graph(7, 2), Graph(1, 1, (0, 2), (0, 9), neuron_capacity=4, link_capacity=12)],
    ids=["the paper's", "cramped"],
)
@given(rates=st.lists(st.sampled_from([0, 0.1, 0.5, 1]), min_size=6, max_size=6), seed=st.integers(0, 999))
def test_any_chain_of_mutations_leaves_valid_networks(graph, rates, seed):
    assert_valid(lineage(graph.replace(**dict(zip(RATES, rates, strict=True))), jax.random.key(seed)))


def test_values_move_one_level_at_their_rate(parents):
    children = children_of(parents, "nudge")
    for old, new in ((parents.weight[:, :20], children.weight[:, :20]), (parents.bias[:, :12], children.bias[:, :12])):
        assert set(np.unique(new - old)) == {-0.5, 0, 0.5}
        assert_rate((new > old)[old < 2], 0.05)
        assert_rate((new < old)[old > -2], 0.05)


def test_one_end_of_one_link_moves_at_its_rate(parents):
    children = children_of(parents, "rewire")
    sources, targets = (
        (children.source != parents.source).sum(axis=1),
        (children.target != parents.target).sum(axis=1),
    )
    assert (sources + targets).max() == 1
    assert_rate(sources + targets, 1 - 0.9**parents.links)
    assert_rate(sources[sources + targets == 1], 0.5)
    np.testing.assert_array_equal(children.weight, parents.weight)


@pytest.mark.parametrize(
    ("name", "count", "change", "rate"),
    [
        ("add_link", "links", 1, 0.15),
        ("remove_link", "links", -1, 0.25),
        ("add_neuron", "neurons", 1, 0.025),
        ("remove_neuron", "neurons", -1, 0.025),
    ],
)
def test_structure_changes_at_its_rate(parents, name, count, change, rate):
    difference = getattr(children_of(parents, name), count) - getattr(parents, count)
    assert set(difference) == {0, change}
    assert_rate(difference != 0, rate)


def changed_pairs(parents, name):
    children = children_of(parents, name)
    return [(parents[i], children[i]) for i in np.flatnonzero(children.neurons != parents.neurons)[:100]]


def test_a_new_neuron_splits_a_link(parents):
    for parent, child in changed_pairs(parents, "add_neuron"):
        old, new, node = set(parent.link_list()), set(child.link_list()), 7 + parent.neurons
        ((source, target, weight),) = old - new
        assert new - old == {(source, node, weight), (node, target, weight)}


def test_a_removed_neuron_takes_only_its_own_links(parents):
    def without(network, node):
        name = {6 + int(network.neurons): node}
        links = {(name.get(s, s), name.get(t, t), w) for s, t, w in network.link_list() if node not in (s, t)}
        bias = network.bias[: network.neurons].tolist()
        bias[node - 7] = bias[-1]
        return links, bias[:-1]

    for parent, child in changed_pairs(parents, "remove_neuron"):
        found = set(child.link_list()), child.bias[: child.neurons].tolist()
        assert found in [without(parent, node) for node in range(9, 7 + parent.neurons)]


def test_a_new_link_is_uniform_over_the_free_pairs():
    graph = Graph(2, 1, (1, 1), (3, 3), *[0, 0, 1, 0, 0, 0])
    parent = graph.sample(jax.random.key(0), 1)
    children = vary(graph, jax.random.key(1), parent[np.zeros(3000, int)])[0]
    _, counts = np.unique(np.column_stack([children.source[:, 3], children.target[:, 3]]), axis=0, return_counts=True)
    assert len(counts) == 3 * 2 - 3
    assert stats.chisquare(counts).pvalue > 1e-4


def test_at_capacity_a_mutation_is_skipped_and_counted():
    graph = Graph(7, 2, (5, 5), (9, 9), *[0, 0, 1, 0, 1, 0], neuron_capacity=7, link_capacity=9)
    parents = graph.sample(jax.random.key(0), 10)
    children, counts = vary(graph, jax.random.key(1), parents)
    assert counts == {"skipped_mutations": 20}
    jax.tree.map(np.testing.assert_array_equal, children, parents)
