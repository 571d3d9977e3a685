import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm
from scipy import stats

from jaxevo import Bits, FixedNetwork, InputError, Reals

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY, COUNT = jax.random.key(0), 20_000
LOW, HIGH = np.array([-1.0, 0]), np.array([3.0, 1])


def assert_alike(ours, theirs):
    for gene in range(ours.shape[1]):
        assert stats.ks_2samp(np.round(ours[:, gene], 5), theirs[:, gene].astype(np.float32).round(5)).pvalue > 1e-4


def test_crossover_has_pymoos_distribution():
    parents = np.repeat([[-0.9, 0.3], [1.0, 0.95]], COUNT, axis=0)
    ours = np.asarray(Reals(2, LOW, HIGH, crossover_index=3, mutations=0).vary(KEY, parents.astype(np.float32))[0])
    index, half = np.full((COUNT, 1), 3.0), np.full((COUNT, 1), 0.5)
    theirs = cross_sbx(
        parents.reshape(2, COUNT, 2), LOW, HIGH, index, half, half, random_state=np.random.default_rng(0)
    )
    assert_alike(ours[:COUNT], theirs[0])
    assert_alike(ours[COUNT:], theirs[1])


@pytest.mark.parametrize("near", [0.2, 1e-12])
def test_mutation_has_pymoos_distribution_even_beside_a_bound(near):
    parents = np.full((COUNT, 1), near)
    ours = np.asarray(Reals(1, crossover=0).vary(KEY, parents.astype(np.float32))[0])
    theirs = mut_pm(
        parents,
        np.zeros(1),
        np.ones(1),
        np.full(COUNT, 20.0),
        np.ones(COUNT),
        False,
        random_state=np.random.default_rng(0),
    )
    assert_alike(np.log(ours + 1e-30), np.log(theirs + 1e-30))


def test_genes_mutate_at_their_rate_and_no_child_is_a_copy():
    genome = Reals(20, crossover=0, mutations=2)
    parents = genome.sample(KEY, COUNT)
    changed = np.asarray(genome.vary(KEY, parents)[0] != parents).sum(axis=1)
    assert changed.min() == 1
    assert changed.mean() == pytest.approx(2 + 0.9**20, abs=0.04)


@jax.jit
def descendants(genome, key):
    def step(genes, key):
        return (children := genome.perturb(key, genome.vary(key, genes)[0], 0.3, 1.0)), children

    return jax.lax.scan(step, genome.sample(key, 7), jax.random.split(key, 50))[1]


@given(st.lists(st.sampled_from([-1e30, -5, 0, 1e-20, 1, 1e6]), min_size=6, max_size=6), st.sampled_from([0, 15, 1000]))
def test_reals_stay_within_any_bounds(bounds, index):
    low, high = np.sort(np.reshape(bounds, (2, 3)).astype(np.float32), axis=0)
    genes = np.asarray(descendants(Reals(3, low, high, crossover_index=index, mutation_index=index), KEY))
    assert ((low <= genes) & (genes <= high)).all()


def test_perturbing_adds_normal_noise_at_its_rate():
    genes = np.asarray(Reals(5, -9, 9).perturb(KEY, np.zeros((COUNT, 5), np.float32), 0.1, 0.5))
    assert (genes != 0).mean() == pytest.approx(0.1, abs=0.004)
    assert stats.kstest(genes[genes != 0] / 0.5, stats.norm.cdf).pvalue > 1e-4


@pytest.mark.parametrize(("rate", "flips"), [(0.1, 0.01587), (2e-5, 3.17e-6), (0, 0)])
def test_a_perturbed_bit_flips_as_if_noise_were_added_and_rounded(rate, flips):
    flipped = jax.vmap(lambda key: Bits(45).perturb(key, np.zeros((31, 45), bool), rate, 0.5))(
        jax.random.split(KEY, COUNT)
    )
    expected = flips * flipped.size
    assert abs(int(flipped.sum()) - expected) <= 4 * expected**0.5 + 1e-3 * expected


def test_bit_crossover_only_exchanges_genes():
    parents = np.asarray(Bits(70).sample(KEY, 4000))
    children = np.asarray(Bits(70, crossover=0.5, mutations=0).vary(KEY, parents)[0])
    np.testing.assert_array_equal(children.reshape(2, -1).sum(axis=0), parents.reshape(2, -1).sum(axis=0))
    assert parents.mean() == pytest.approx(0.5, abs=0.005)
    assert (children != parents).mean() == pytest.approx(0.125, abs=0.01)


def test_bits_decode_to_reals():
    words = np.array([[0, 0, 0, 1, 1, 1], [1, 0, 0, 0, 1, 1]], bool)
    reals = Reals(2, [0, -7], [7, 7])
    np.testing.assert_allclose(Bits(6, reals).decode(words), [[0, 7], [4, -1]], atol=1e-6)
    np.testing.assert_allclose(Bits(6, reals, gray=True).decode(words), [[0, 3], [7, -3]], atol=1e-6)
    assert Bits(32, Reals(1, -4, 4)).decode(np.ones((1, 32), bool)) == 4


def test_a_fixed_network_takes_biases_then_weights():
    shape = FixedNetwork(inputs=1, outputs=1, hidden=1, recurrent=True)
    network = Reals(shape.size, decoder=shape).decode(np.arange(6, dtype=np.float32)[None])[0]
    assert network.bias.tolist() == [0, 1]
    assert network.link_list() == [(0, 1, 2), (0, 2, 3), (2, 1, 4), (2, 2, 5)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Reals(2, [0, 5], [1, 4]), "wrong order: for gene 1, low is 5 and high is 4"),
        (lambda: Reals(3, [0, 0], 1), r"3 genes, but its low has shape \[2\]"),
        (lambda: Reals(3, -np.inf, 1), "finite"),
        (lambda: Bits(45, Reals(2)), "45 bits cannot be cut into 2"),
        (lambda: Bits(8, gray=True), "needs reals"),
        (lambda: FixedNetwork(7, 2)(np.zeros(5)), "takes 16 genes"),
    ],
)
def test_bad_genomes_name_their_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
