import numpy as np
import pytest

import mrskel as ms
from mrskel.stores import STORES


def counted_by_numpy(image):
    channels = np.atleast_3d(image).transpose(2, 0, 1)
    return [np.bincount(each.ravel(), minlength=256**image.itemsize) for each in channels]


def noise(shape, dtype):
    return np.random.default_rng(3).integers(0, np.iinfo(dtype).max + 1, shape).astype(dtype)


@pytest.mark.parametrize("store", ["auto", *STORES])
def test_a_photograph(store):
    image = ms.datasets.photograph()
    for workers, chunks in [(1, 1), (2, None), (7, 37)]:
        counts = ms.apps.histogram().run(image, store=store, workers=workers, chunks=chunks)
        assert np.array_equal(counts, counted_by_numpy(image))


@pytest.mark.parametrize(
    "image",
    [
        noise((31, 7), np.uint8),
        noise((31, 7), np.uint8) > 99,
        noise((31, 7, 4), np.uint8)[::-2, 1:, :3],
        noise((31, 7, 4), ">u2"),
        np.full((1, 1, 4), 65535, np.uint16),
        np.empty((0, 5, 3), np.uint8),
    ],
    ids=["grey", "1-bit", "strided", "big-endian", "one pixel", "no pixels"],
)
def test_other_images(image):
    assert np.array_equal(ms.apps.histogram().run(image), counted_by_numpy(image))


@pytest.mark.parametrize(
    ("channels", "is_smooth"), [(1, True), (2, True), (3, True), (4, True), (1, False), (3, False)]
)
def test_a_large_image_is_counted_by_blocks(channels, is_smooth):
    image = noise((2**23 // channels // 1001 + 2, 1001, channels), np.uint8)  # odd blocks too
    if is_smooth:
        image = np.cumsum(image % 8, axis=1, dtype=np.uint8)
    block, pixel = (ms.apps.histogram(grain).trace(image) for grain in ("block", "pixel"))
    assert np.array_equal(block.result, counted_by_numpy(image))
    assert np.array_equal(pixel.result, block.result)
    assert block.counters["pairs"] < image.size / 1000 < pixel.counters["pairs"] == image.size


@pytest.mark.parametrize(
    "image", [np.zeros(5, np.uint8), np.zeros((2, 2, 5), np.uint8), np.zeros((2, 2))]
)
def test_what_is_no_image_is_refused(image):
    with pytest.raises(ValueError, match=r"height x width|uint8 or uint16"):
        ms.apps.histogram().run(image)


@pytest.mark.parametrize("store", ["auto", "phoenix"])
def test_a_large_16_bit_image_is_counted_by_blocks(store):
    image = noise((1001, 1003, 3), np.uint16)
    trace = ms.apps.histogram().trace(image, store=store)
    assert np.array_equal(trace.result, counted_by_numpy(image))
    assert trace.counters["pairs"] < image.size / 100
