"""The applications that the Explorer offers. To add one, add an entry to APPLICATIONS.

Size an input so that the fastest store needs some milliseconds for it, while a staged store, which
keeps about 30 bytes for every pair, still fits a laptop's memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel import apps, datasets
from mrskel.inputs.text import Text
from mrskel.skeletons import Skeleton


@dataclass(frozen=True)
class Application:
    """A program to explore, and its input. Neither is made until Run is pressed.

    >>> Application("One novel", apps.word_count, lambda: datasets.novel("emma"), "Emma").name
    'One novel'
    """

    name: str
    make_skeleton: Callable[[], Skeleton]
    make_input: Callable[[], Any]
    about_input: str
    has_key_range: bool = False


APPLICATIONS = (
    Application(
        "Word count",
        apps.word_count,
        lambda: Text(datasets.novels().documents * 5),
        "Jane Austen's six novels, five times over: 20 MB of text",
    ),
    Application(
        "Histogram",
        apps.histogram,
        lambda: np.tile(datasets.photograph(), (4, 4, 1)),
        "A photograph tiled to 2400 × 1600 pixels: 11.5 million pairs",
        has_key_range=True,
    ),
)
