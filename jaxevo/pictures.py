"""Reading image files, in whatever form a camera or a paint program saves them."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from jaxevo.errors import InputError

MOST_PIXELS = 150_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pbm", ".pgm", ".ppm")
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")


def open_picture(path: Path, most_pixels: int = MOST_PIXELS) -> Image.Image:
    """The picture in a file, turned upright. One that is too large is refused before it is decoded."""
    too_large = InputError(f"{path} has more than the limit of {most_pixels:,} pixels")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        try:
            picture = Image.open(file, formats=_FORMATS)
            if picture.width * picture.height > most_pixels:
                raise too_large
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
        except (Image.DecompressionBombError, InputError):
            raise too_large from None
        except Image.UnidentifiedImageError:
            raise InputError(f"{path} is not a picture in any of {', '.join(_FORMATS)}") from None
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{path} is a damaged picture: {error}") from None
    return picture


def brightness(picture: Image.Image) -> np.ndarray:
    """float32[height, width], with black 0 and white 1. Transparency is ignored."""
    if picture.mode == "F":
        return np.array(picture)
    if picture.mode.startswith("I"):
        return np.asarray(picture, np.float32) / 65535
    if picture.mode == "P":
        picture = picture.convert("RGBA")  # going straight to grey warns of a palette's transparency
    return np.asarray(picture.getchannel("L") if picture.mode == "LAB" else picture.convert("L"), np.float32) / 255


def opaque(picture: Image.Image) -> np.ndarray:
    """bool[height, width]: where a picture is not transparent."""
    if not picture.has_transparency_data:
        return np.ones((picture.height, picture.width), bool)
    return np.asarray(picture.convert("RGBA").getchannel("A")) > 127
