import numpy as np
import pytest
from scipy import ndimage

from benchmarks.scipy_bank import Bank
from jaxevo import lucifer
from jaxevo.tasks.lucifer import bank, tiles

IMAGE = lucifer.scratched_cloth(1, size=90)[0][0, :71] / np.float32(255)


@pytest.fixture(scope="module")
def outputs():
    return dict(zip(lucifer.NAMES, lucifer.operator_images(IMAGE), strict=True))


def test_the_families_have_their_sizes():
    assert [len(family) for family in bank.FAMILIES.values()] == [64, 64, 24, 32, 24, 48]
    assert len(set(lucifer.NAMES)) == 256


@pytest.mark.parametrize("family", bank.FAMILIES)
def test_every_operator_agrees_with_scipy_up_to_the_borders(outputs, family):
    oracle = Bank(IMAGE.astype(float), border=100)
    for name in bank.FAMILIES[family]:
        wrong = np.abs(outputs[name] - oracle(name)) > 2e-4 * np.ptp(outputs[name])
        # Counts of brighter pixels can differ where two are equal but for rounding.
        assert wrong.mean() <= (0.01 if name.startswith(("rank", "brighter")) else 0), name


def test_the_border_is_scipys_own(outputs):
    np.testing.assert_array_equal(outputs["closing(size=15)"], ndimage.grey_closing(IMAGE, 15))
    np.testing.assert_allclose(outputs["gaussian(sigma=10)"], ndimage.gaussian_filter(IMAGE, 10, truncate=3), atol=1e-6)


def test_no_two_operators_are_the_same_even_after_scaling(outputs):
    darker = lucifer.operator_images(IMAGE.T[::-1] ** 2)
    rows = np.hstack([np.reshape(list(outputs.values()), (256, -1)), darker.reshape(256, -1)])
    assert np.abs(np.corrcoef(rows) - np.eye(256)).max() < 0.9999


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (40, 40)])
def test_tiny_and_flat_images_give_finite_values(shape):
    for value in (0, 255):
        assert np.isfinite(lucifer.operator_images(np.full(shape, value, np.uint8))).all()


def test_the_seams_between_tiles_do_not_show(outputs, monkeypatch):
    monkeypatch.setattr(tiles, "WIDEST_ROW", 2 * tiles.HALO + 50)
    monkeypatch.setattr(tiles, "_SIZES", (30_000,))
    assert len(list(tiles.regions(IMAGE.shape))) == 4
    np.testing.assert_array_equal(lucifer.operator_images(IMAGE), list(outputs.values()))


@pytest.mark.parametrize("shape", [(1, 5000), (5000, 1), (513, 1025), (4000, 5000)])
def test_regions_cover_each_pixel_once_and_fit_their_tiles(shape):
    covered = np.zeros(shape, np.uint8)
    for region, size in tiles.regions(shape):
        covered[region] += 1
        assert np.prod(np.add(covered[region].shape, 2 * tiles.HALO)) <= size
    assert (covered == 1).all()


def test_new_sizes_compile_nothing(outputs, compilations):
    lucifer.operator_images(IMAGE)
    compilations.clear()
    for shape in [(30, 31), (64, 90), (17, 5)]:
        lucifer.operator_images(IMAGE[: shape[0], : shape[1]])
    assert not compilations
