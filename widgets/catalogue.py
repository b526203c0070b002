"""The applications that the Explorer offers. To add one, add an entry to APPLICATIONS.

Size an input so that the fastest store needs some milliseconds for it, while a staged store, which
keeps about 30 bytes for every pair, still fits a laptop's memory.
"""

import reprlib
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mrskel.inputs import Text
from mrskel.measure.plan import accepts, check_rereadable
from mrskel.skeletons import Skeleton, SkeletonLike, as_skeleton
from mrskel.widgets import data_sets as sets
from mrskel.widgets.data_sets import Code, DataSet, generated


@dataclass(frozen=True)
class Application:
    """A program to explore, and its input. Neither is made until Run is pressed.

    Entries that share a name are the grains of one application, and the first is preselected.
    Any `data_sets` are offered in place of `make_input`.

    >>> import mrskel as ms
    >>> Application("One novel", ms.apps.word_count, ms.datasets.novel, "Emma").name
    'One novel'
    """

    name: str
    make_skeleton: Callable[[], Skeleton]
    make_input: Callable[[], Any]
    about_input: str
    has_key_range: bool = False
    grain: str = ""
    fills_heap: bool = True  # False if it emits too few pairs for the smallest heap on offer.
    has_store: bool = True  # False if it has no MapReduce with a compiled mapper.
    data_sets: tuple[DataSet, ...] = ()


@dataclass(frozen=True, eq=False)
class Given:
    """Stands for a function that makes something, where the user has made it already."""

    value: Any

    def __call__(self) -> Any:
        return self.value


def own_application(program: SkeletonLike, data: Any) -> Application:
    """The user's own program, which is asked what options it accepts.

    >>> own_application(sorted, [2, 1]).has_store
    False
    """
    check_rereadable(data)
    skeleton = as_skeleton(program)
    return Application(
        textwrap.shorten(repr(skeleton), 60, placeholder=" …"),
        Given(skeleton),
        Given(data),
        _in_brief(data),
        has_key_range=accepts(skeleton, {"store": "dense"}),
        has_store=accepts(skeleton, {"store": "hash"}),
    )


def _in_brief(data: Any) -> str:
    if hasattr(data, "shape"):
        return f"your {type(data).__name__} of shape {data.shape}"
    return repr(data) if isinstance(data, Text) else " ".join(reprlib.repr(data).split())


def _entry(name: str, call: str, *data_sets: DataSet, **facts: Any) -> Application:
    usual = data_sets[0]
    about = usual.about.format(size=usual.usual_size, skew=1)
    program = Code(f"ms.apps.{call}")
    return Application(name, program, usual.code(), about, data_sets=data_sets, **facts)


def _classic(name: str, call: str, data_set: DataSet) -> Application:
    return _entry(name, call, data_set, has_store=False, fills_heap=False)


def _matrices(arguments: str, about: str, *sizes: int) -> DataSet:
    return generated(f"ms.generate.matrices({arguments})", about, *sizes)


_TEXTS = sets.LIBRARY, sets.NOVELS, sets.WORDS, sets.TEXT_FILE
_TABLES = sets.AIRPORTS, sets.PENGUINS, sets.TABLE_FILE
_CLOUDS = sets.points(2, 100_000, 1_000_000, 4_000_000), *_TABLES

APPLICATIONS = (
    _entry("Word count", "word_count()", *_TEXTS),
    _entry(
        "Histogram",
        "histogram('pixel')",
        *(sets.PHOTOGRAPH, sets.WAVES, sets.IMAGE_FILE),
        has_key_range=True,
    ),
    _entry("Inverted index", "inverted_index()", sets.DOCUMENTS, sets.NOVELS, sets.TEXT_FILE),
    *(
        _entry(
            "k-means",
            f"kmeans(20, max_iter=3, tol=0, grain={grain!r})",
            *_CLOUDS,
            has_key_range=True,
            grain=grain,
            fills_heap=grain == "point",
        )
        for grain in ("point", "block")
    ),
    _entry(
        "Matrix product",
        "matmul(grain='cell')",
        _matrices("{size}, 256, {size}", "{size} × 256 by 256 × {size} integers", 200, 400, 800),
        grain="cell",
    ),
    _entry(
        "Matrix product",
        "matmul()",
        _matrices("{size}, dtype=float", "{size} × {size} floats", 600, 1200, 2400),
        grain="block",
        fills_heap=False,
    ),
    _entry(
        "Linear regression", "linear_regression()", sets.SAMPLES, sets.TABLE_FILE, fills_heap=False
    ),
    _entry(
        "String match",
        "string_match(['love', 'money', 'marriage', 'letter'])",
        *(sets.LIBRARY, sets.NOVELS, sets.TEXT_FILE),
        fills_heap=False,
    ),
    _entry(
        "PCA", "pca()", sets.points(8, 400_000, 2_000_000, 4_000_000), *_TABLES, fills_heap=False
    ),
    _classic(
        "N-queens",
        "n_queens()",
        generated("{size}", "a board of {size} × {size}", 11, 12, 13, 14, 15),
    ),
    _classic(
        "Mandelbrot",
        "mandelbrot(1000)",
        generated("{size}", "{size} × {size} pixels", 400, 800, 1600),
    ),
    _classic("Merge sort", "merge_sort()", sets.NUMBERS),
    _classic("Quicksort", "quicksort()", sets.NUMBERS),
    _classic(
        "Game of Life",
        "life(20)",
        generated(
            "np.random.default_rng(0).random(({size}, {size})) < 0.3",
            "a random board of {size} × {size}, for 20 generations",
            *(200, 1000, 2000, 4000),
        ),
    ),
)
