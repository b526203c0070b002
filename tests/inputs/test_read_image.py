import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import mrskel as ms
from mrskel.inputs.images import read_image


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.fixture
def read_back(tmp_path):
    def read_back(image, suffix="png", **options):
        path = tmp_path / f"picture.{suffix}"
        if isinstance(image, bytes):
            path.write_bytes(image)
        else:
            image.save(path, **options)
        return read_image(path)

    return read_back


# Pillow cannot write 16-bit colour, so the next two functions do.
def deep_png(samples, claimed_size=None):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, channels = samples.shape
    colour_type = {2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBBBBB", *(claimed_size or (width, height)), 16, colour_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def deep_tiff(samples, order, compressed=False, planar=False):
    height, width, channels = samples.shape
    data = samples.astype(f"{order}u2").tobytes()
    data = zlib.compress(data) if compressed else data
    tags = {256: width, 257: height, 258: 16, 259: 8 if compressed else 1, 262: 2, 273: 8}
    tags |= {277: channels, 278: height, 279: len(data), 284: 2 if planar else 1}
    entries = b"".join(struct.pack(f"{order}HHIHxx", tag, 3, 1, tags[tag]) for tag in tags)
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(data))
    return header + data + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4), (1, 1)])
@pytest.mark.parametrize("suffix", ["png", "tiff"])
def test_eight_bit_samples_are_unchanged(read_back, shape, suffix):
    pixels = noise(*shape)
    assert_array_equal(read_back(Image.fromarray(pixels), suffix), pixels, strict=True)


@pytest.mark.parametrize(
    ("suffix", "options"), [("bmp", {}), ("webp", {"lossless": True}), ("ppm", {})]
)
def test_other_formats_give_the_same_colours(read_back, suffix, options):
    pixels = noise(5, 7, 3)
    assert_array_equal(read_back(Image.fromarray(pixels), suffix, **options), pixels, strict=True)


def test_one_bit_is_black_and_white(read_back):
    pixels = read_back(Image.fromarray(np.array([[True, False]])))
    assert_array_equal(pixels, np.uint8([[255, 0]]), strict=True)


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_a_palette_gives_colours_and_alpha_if_it_has_any(read_back, suffix):
    image = Image.frombytes("P", (2, 1), bytes([1, 0]))
    image.putpalette([10, 20, 30, 200, 100, 50])
    assert read_back(image, suffix).tolist() == [[[200, 100, 50], [10, 20, 30]]]
    transparent = read_back(image, suffix, transparency=0)
    assert transparent.tolist() == [[[200, 100, 50, 255], [10, 20, 30, 0]]]


@pytest.mark.parametrize("suffix", ["tiff", "jpg"])
def test_cmyk_gives_rgb(read_back, suffix):
    red_ink = Image.new("CMYK", (1, 1), (0, 255, 255, 0))
    assert read_back(red_ink, suffix, quality=100 if suffix == "jpg" else None).tolist() == [
        [[255, 0, 0]]
    ]


@pytest.mark.parametrize(
    ("suffix", "dtype"), [("png", "<u2"), ("tiff", "<u2"), ("tiff", ">u2"), ("pgm", "<i4")]
)
def test_sixteen_bit_grey_is_native_and_unclipped(read_back, suffix, dtype):
    samples = np.uint16([[0, 255, 256, 40_000, 65_535]])
    assert_array_equal(
        read_back(Image.fromarray(samples.astype(dtype)), suffix), samples, strict=True
    )


@pytest.mark.parametrize("channels", [3, 4])
def test_sixteen_bit_colour_png_keeps_every_bit(read_back, channels):
    samples = noise(5, 7, channels, dtype=np.uint16)
    assert_array_equal(read_back(deep_png(samples)), samples, strict=True)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compressed", [False, True])
def test_sixteen_bit_colour_tiff_keeps_every_bit(read_back, order, compressed):
    samples = noise(5, 7, 3, dtype=np.uint16)
    pixels = read_back(deep_tiff(samples, order, compressed), "tiff")
    assert_array_equal(pixels, samples, strict=True)


@pytest.mark.parametrize(
    "content",
    [deep_png(np.full((1, 1, 2), 0xFFFF)), b"P6 1 1 65535\n" + b"\xff" * 6],
    ids=["grey with alpha", "PPM"],
)
def test_depth_is_not_lost_silently(read_back, content):
    with pytest.warns(UserWarning, match="read at 8 bits"):
        assert read_back(content).min() == 255


def test_sixteen_bit_planes_are_refused(read_back):
    with pytest.raises(ValueError, match="stored apart"):
        read_back(deep_tiff(noise(5, 7, 3, dtype=np.uint16), "<", planar=True), "tiff")


@pytest.mark.parametrize("samples", [np.float32([[0.5]]), np.int32([[-1]]), np.int32([[65_536]])])
def test_samples_beyond_sixteen_bits_are_refused(read_back, samples):
    with pytest.raises(ValueError, match=r"picture\.tiff.*0 to 65535"):
        read_back(Image.fromarray(samples), "tiff")


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "tiff", "webp"])
@pytest.mark.filterwarnings("ignore:Truncated File Read")
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_a_truncated_file_is_refused_by_name(tmp_path, suffix, kept):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(noise(64, 64, 3)).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(ValueError, match=rf"cut\.{suffix}"):
        read_image(path)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGBA", "CMYK", "I;16", "I;16B"])
def test_each_channel_of_a_histogram_sums_to_the_pixel_count(tmp_path, mode):
    Image.new(mode, (5, 3), 1).save(tmp_path / "a.tiff")
    counts = ms.apps.histogram().run(read_image(tmp_path / "a.tiff"))
    assert set(counts.sum(axis=1)) == {15}


def test_a_huge_image_is_refused_from_its_header(read_back):
    with pytest.raises(ValueError, match=r"too many pixels.*178956970"):
        read_back(deep_png(np.zeros((1, 1, 3)), claimed_size=(20_000, 9_000)))


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_image(tmp_path / "absent.png")
