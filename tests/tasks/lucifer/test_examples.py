import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFilter

import jaxevo as je
from jaxevo.tasks.lucifer.examples import Examples

(GREY,), (GOAL,) = (stack[:, :48] for stack in je.lucifer.scratched_cloth(1, size=64))
FAULTS = GOAL > 0


def turned():
    picture, exif = Image.fromarray(GREY).rotate(90, expand=True), Image.Exif()
    exif[0x0112] = 6
    return picture, {"exif": exif}


def layer(colour):
    return Image.fromarray(np.dstack([*(np.full_like(GOAL, part) for part in colour), GOAL]))


@pytest.fixture
def save(tmp_path):
    def write(name, picture, **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(tmp_path / name, **options)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "picture", "options"),
    [
        *((f"a.{kind}", Image.fromarray(GREY), {}) for kind in ("png", "BMP", "tif", "pgm")),
        *(("a.png", Image.fromarray(GREY).convert(mode), {}) for mode in ("RGB", "RGBA", "LA", "P")),
        *((f"a.{kind}", GREY.astype(np.uint16) * 257, {}) for kind in ("png", "tiff")),
        ("a.tif", (GREY.astype(np.uint16) * 257).astype(">u2"), {}),
        ("a.tif", GREY / np.float32(255), {}),
        ("a.tif", Image.fromarray(GREY).convert("CMYK"), {}),
        ("a.png", *turned()),
        ("a.tif", *turned()),
    ],
)
def test_every_form_of_an_image_gives_the_same_grey(save, name, picture, options):
    np.testing.assert_array_equal(Examples(save(name, picture, **options), GOAL)[0][0], GREY / np.float32(255))


def test_a_rotated_jpeg_is_turned_upright(save):
    picture, options = turned()
    np.testing.assert_allclose(
        Examples(save("a.JPG", picture, quality=98, **options), GOAL)[0][0], GREY / 255, atol=0.03
    )


@pytest.mark.parametrize(
    "array", [GREY / 255, GREY.astype(np.uint16) * 257, GREY.astype(int), np.dstack([GREY / 255] * 3), GREY[..., None]]
)
def test_arrays_give_the_same_grey(array):
    np.testing.assert_allclose(Examples(array, FAULTS)[0][0], GREY / 255, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "goal", "colour"),
    [
        ("g.png", GOAL, "white"),
        ("g.png", 255 - GOAL, "black"),
        ("g.png", GOAL // 255, "white"),
        ("g.png", 1 - GOAL // 255, "black"),
        ("g.png", (GOAL // 255).astype(np.uint16), "white"),
        ("g.png", (FAULTS * (1 + np.arange(64) % 3)).astype(np.uint8), "white"),
        ("g.bmp", FAULTS, "white"),
        ("g.jpg", GOAL, "white"),
        ("g.png", Image.fromarray(GOAL).filter(ImageFilter.GaussianBlur(0.4)), "white"),
        ("g.png", np.dstack([GOAL, 0 * GOAL, 0 * GOAL]), "white"),
        ("g.png", layer((0, 0, 0)), "black"),
        ("g.png", layer((255, 0, 0)), "white"),
    ],
)
def test_every_form_of_a_goal_gives_the_same_faults(save, name, goal, colour):
    examples = Examples(GREY, save(name, goal))
    np.testing.assert_array_equal(examples[0][1], FAULTS)
    assert (examples.fault, examples.fault_pixels) == (colour, FAULTS.sum())


def test_blank_goals_mark_nothing_and_the_colour_can_be_said():
    examples = Examples([GREY] * 5, [GOAL, GOAL, GOAL, 0 * GOAL, 0 * GOAL + 255])
    assert [faults.sum() for _, faults in examples] == [FAULTS.sum()] * 3 + [0, 0]
    np.testing.assert_array_equal(Examples(GREY, GOAL, "Black")[0][1], ~FAULTS)


def test_folders_pair_by_name_in_any_case_and_size(save, tmp_path):
    save("i/Wall.1.BMP", GREY), save("g/wall.1.png", GOAL), save("i/b.png", GREY[:9]), save("g/B.tif", GOAL[:9])
    for stray in ("i/._b.png", "i/Thumbs.db", "g/notes.txt"):
        (tmp_path / stray).write_text("no picture")
    assert [grey.shape for grey, _ in Examples(tmp_path / "i", tmp_path / "g")] == [(9, 64), (48, 64)]
    assert len(Examples(tmp_path / "i/b.png", tmp_path / "g").pairs) == 1


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"i/b.png": GREY}, r"b\.png has no goal"),
        ({"g/b.png": GOAL}, r"b\.png has no image"),
        ({"i/A.bmp": GREY}, "have the same name"),
        ({"i/b.png": GREY, "g/b.png": GOAL[:9]}, r"b\.png is 64 × 48 pixels, but its goal .*b\.png is 64 × 9"),
        ({"i/b.png": GOAL, "g/b.png": GREY}, r"b\.png is no goal"),
        ({"i/b.png": GREY, "g/b.png": 255 - GOAL}, "is mostly .* the other goals' faults"),
        ({"i/b.tif": GREY * np.float32(1), "g/b.png": GOAL}, r"b\.tif has values outside"),
    ],
)
def test_bad_pairs_name_the_file(save, tmp_path, extra, message):
    for name, picture in {"i/a.png": GREY, "g/a.png": GOAL, **extra}.items():
        save(name, picture)
    with pytest.raises(je.InputError, match=message):
        Examples(tmp_path / "i", tmp_path / "g")


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(save, side):
    path = save("a.png", GREY)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    with pytest.raises(je.InputError, match=r"a\.png has more than the limit of 150,000,000 pixels"):
        Examples(path, GOAL)


@pytest.mark.parametrize(("length", "message"), [(0, "not a picture"), (900, "damaged")])
def test_a_broken_file_is_named(save, length, message):
    path = save("a.png", GREY)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(je.InputError, match=rf"a\.png is .*{message}"):
        Examples(path, GOAL)
