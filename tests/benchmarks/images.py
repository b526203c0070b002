"""Three 96 MB colour images, and the oracle for their histograms."""

import numpy as np
from PIL import Image

import mrskel as ms

HEIGHT, WIDTH = 4620, 6930


def enlarged():
    """Smooth, so that neighbours often hit the same counter."""
    photograph = Image.fromarray(ms.datasets.photograph())
    return np.array(photograph.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))


def tiled():
    """As grainy as the original."""
    photograph = ms.datasets.photograph()
    copies = HEIGHT // photograph.shape[0] + 1, WIDTH // photograph.shape[1] + 1, 1
    return np.tile(photograph, copies)[:HEIGHT, :WIDTH].copy()


def noise():
    return np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)


def expected_histogram(image):
    return np.array([np.bincount(image[..., c].ravel(), minlength=256) for c in range(3)])


def title_of(make, image):
    return f"Histogram, {make.__name__}, {image.nbytes / 1e6:.0f} MB"
