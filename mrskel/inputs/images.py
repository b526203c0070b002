"""Reading image files into arrays. Pillow is imported on first use, to keep start-up short."""

from __future__ import annotations

import os
import sys
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image, UnidentifiedImageError
lazy from PIL.ImageFile import ImageFile

Pixels = NDArray[np.uint8 | np.uint16]

# Pillow keeps only the high byte of a 16-bit colour sample. Told that the file has the opposite
# byte order, it keeps the low byte instead. These are its names for the layouts.
_OPPOSITE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_OPPOSITE_LAYOUT = {
    f"{channels};16{order}": f"{channels};16{opposite}"
    for channels in ("RGB", "RGBA", "RGBX")
    for order, opposite in _OPPOSITE_ORDER.items()
}
_TIFF_BITS_PER_SAMPLE = 258
_TIFF_PLANAR_CONFIGURATION = 284


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """Read an image: (height, width) if it is grey, else (height, width, channels).

    Samples are `uint8`, or `uint16` for a 16-bit file. Palettes and CMYK come back as RGB colours,
    and alpha is the last channel. A damaged file raises `ValueError`, and so does one above
    Pillow's limit of 178 million pixels.

    >>> from mrskel import datasets
    >>> pixels = read_image(datasets.path("coffee.png"))
    >>> pixels.shape, pixels.dtype
    ((400, 600, 3), dtype('uint8'))
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            return _read_pixels(file)
        except UnidentifiedImageError:
            raise ValueError(f"{path} is not a readable image. Save it as PNG or JPEG.") from None
        except Image.DecompressionBombError as error:
            raise ValueError(f"{path} has too many pixels; scale it down. {error}") from None
        except (OSError, RuntimeError, SyntaxError, ValueError) as error:  # as each decoder likes
            raise ValueError(f"Cannot read the image {path}: {error}") from None


def _read_pixels(file: BinaryIO) -> Pixels:
    image = Image.open(file)
    if image.mode.startswith(("I", "F")):
        return _deep_grey(np.asarray(image))
    _refuse_deep_planes(image)
    if _layout(image) in _OPPOSITE_LAYOUT:
        samples = np.array(image, np.uint16)
        samples <<= 8
        samples |= _low_bytes(Image.open(file))
        return samples
    if _loses_depth(image):
        warnings.warn(f"{file.name} has 16-bit samples, but is read at 8 bits.", stacklevel=3)
    mode = _plain_mode(image)
    return np.array(image if image.mode == mode else image.convert(mode))


def _plain_mode(image: ImageFile) -> str:
    """The mode whose samples are intensities, where the file's may be indices, bits or inks."""
    if image.mode in ("L", "LA", "RGB", "RGBA"):
        return image.mode
    if image.mode == "1":
        return "L"
    return "RGBA" if image.has_transparency_data else "RGB"


def _deep_grey(samples: NDArray[Any]) -> Pixels:
    if samples.dtype.kind == "f" or samples.min() < 0 or samples.max() > 65535:
        raise ValueError("its samples are not whole numbers from 0 to 65535; save it with 16 bits")
    return samples.astype(np.uint16)


def _refuse_deep_planes(image: ImageFile) -> None:
    """Pillow misreads 16-bit TIFFs that store each channel apart, and does not say so."""
    tags = getattr(image, "tag_v2", {})
    if tags.get(_TIFF_PLANAR_CONFIGURATION) == 2 and 16 in tags.get(_TIFF_BITS_PER_SAMPLE, ()):
        raise ValueError("its 16-bit channels are stored apart; save it interleaved, or as PNG")


def _decoder_arguments(image: ImageFile) -> tuple[Any, ...]:
    arguments = image.tile[0].args if image.tile else None
    return arguments if isinstance(arguments, tuple) and arguments else (arguments,)


def _layout(image: ImageFile) -> str:
    """How the file lays out a pixel, such as "RGB;16B" for three big-endian 16-bit samples."""
    return str(_decoder_arguments(image)[0])


def _loses_depth(image: ImageFile) -> bool:
    if image.format == "PPM" and image.mode == "RGB":
        largest_sample = _decoder_arguments(image)[-1]
        return isinstance(largest_sample, int) and largest_sample > 255
    return _layout(image).endswith((";16B", ";16L", ";16N"))


def _low_bytes(image: ImageFile) -> NDArray[np.uint8]:
    opposite = _OPPOSITE_LAYOUT[_layout(image)]
    image.tile = [
        tile._replace(args=(opposite, *tile.args[1:]) if isinstance(tile.args, tuple) else opposite)
        for tile in image.tile
    ]
    return np.asarray(image)
