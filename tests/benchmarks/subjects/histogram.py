"""The histogram of a colour image against OpenCV and Pillow."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
from PIL import Image

import mrskel as ms
from tests.benchmarks import images
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.machine import CORES


def main():
    cv2.setNumThreads(CORES)
    for make, target in ((images.enlarged, 2), (images.tiled, 2), (images.noise, 0.8)):
        image = make()
        with ThreadPoolExecutor(CORES) as pool:
            compare(
                images.title_of(make, image),
                images.expected_histogram(image),
                ours=[Contender("mrskel", partial(ms.apps.histogram().run, image))],
                peers=[*by_opencv(image, pool), by_pillow(image)],
                target=target,
                rounds=15,
            )


def by_opencv(image, pool):
    """OpenCV returns float32 counts, which are exact here because none reaches 2**24."""
    planes, bands = cv2.split(image), np.array_split(image, CORES)
    settings = {
        "interleaved": lambda: opencv_channels(image),
        "planes split beforehand": lambda: [opencv_levels(plane, 0) for plane in planes],
        "a band per thread": lambda: np.sum(list(pool.map(opencv_channels, bands)), axis=0),
    }
    return [Contender("OpenCV", run, as_table, name) for name, run in settings.items()]


def opencv_channels(image):
    return [opencv_levels(image, channel) for channel in range(3)]


def opencv_levels(image, channel):
    return cv2.calcHist([image], [channel], None, [256], [0, 256])


def by_pillow(image):
    return Contender("Pillow", Image.fromarray(image).histogram, as_table)


def as_table(counts):
    return np.reshape(counts, (3, 256))
