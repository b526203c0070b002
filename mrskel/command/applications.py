"""For each application: read its files, run it, and lay its result out as an `Answer`."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mrskel import apps
from mrskel.command.formats import Answer
from mrskel.command.request import Request
from mrskel.inputs import read_image
from mrskel.native import Array
from mrskel.tables import counted

CLUSTERS = 8
_BANDS = 16
_CHANNELS = {
    1: ["grey"],
    2: ["grey", "alpha"],
    3: ["red", "green", "blue"],
    4: ["red", "green", "blue", "alpha"],
}


def word_count(request: Request) -> Answer:
    counts = apps.word_count().run(request.text(), **request.options)
    total, rows = int(counts.columns()[-1].sum()), counts.top(request.most_rows(len(counts)))
    summary = f"{counted(total, 'word')}, {len(counts):,} distinct.{_cut(len(rows), len(counts))}"
    return Answer(summary, ["word", "count"], rows, {"words": total, "distinct": len(counts)})


def inverted_index(request: Request) -> Answer:
    index, names = apps.inverted_index().run(request.text(), **request.options), request.names
    words = list(index.items())[: request.most_rows(len(index))]
    summary = f"{counted(len(index), 'distinct word')} in {counted(len(names), 'file')}."
    if request.is_for_reading:
        rows = [(word, ", ".join(names[each] for each in found)) for word, found in words]
        return Answer(summary + _cut(len(rows), len(index)), ["word", "files"], rows)
    rows = [(word, names[each]) for word, found in words for each in found]
    return Answer(summary, ["word", "file"], rows, {"distinct": len(index), "files": names})


def string_match(request: Request) -> Answer:
    if not request.flags.words:
        raise ValueError("string_match needs words to look for, such as --words love,money")
    counts = apps.string_match(request.flags.words).run(request.text(), **request.options)
    summary = f"Whole words, in any case, in {counted(len(request.paths), 'file')}."
    return Answer(summary, ["word", "count"], list(counts.items()))


def histogram(request: Request) -> Answer:
    each = [apps.histogram().run(read_image(path), **request.options) for path in request.paths]
    for name, counts in zip(request.names, each, strict=True):
        if counts.shape != each[0].shape:
            raise ValueError(
                f"{name} and {request.names[0]} differ in channels or depth, so their counts "
                "cannot be added. Run them one at a time."
            )
    counts = np.sum(each, axis=0)
    (channels, levels), pixels = counts.shape, int(counts[0].sum())
    summary = f"{counted(pixels, 'pixel')} in {counted(len(each), 'image')}."
    if not request.is_for_reading:
        rows = [[level, *row] for level, row in enumerate(counts.T.tolist())]
        return Answer(summary, ["level", *_CHANNELS[channels]], rows, {"pixels": pixels})
    step, bands = levels // _BANDS, counts.reshape(channels, _BANDS, -1).sum(axis=2).T.tolist()
    rows = [[f"{i * step}-{(i + 1) * step - 1}", *row] for i, row in enumerate(bands)]
    return Answer(
        f"{summary} --format csv gives each level.", ["levels", *_CHANNELS[channels]], rows
    )


def kmeans(request: Request) -> Answer:
    k = CLUSTERS if request.flags.k is None else request.flags.k
    program = apps.kmeans(k, **request.given("max_iter", "tol", "seed"))
    points, names = request.points()
    if len(points) < k:
        raise ValueError(f"{counted(len(points), 'point')} cannot make {k} clusters. Lower -k.")
    found = program.run(points, **request.options)
    summary = (
        f"{counted(len(points), 'point')} in {counted(k, 'cluster')}. "
        f"Inertia {found.inertia:.6g} after {counted(found.iterations, 'iteration')}."
    )
    facts = {"points": len(points), "inertia": found.inertia, "iterations": found.iterations}
    if request.flags.labels:
        return _shortened(
            request, Answer(summary, ["cluster", *names], [], facts), found.labels, points
        )
    answer = Answer(summary, ["cluster", "points", *names], [], facts)
    return _shortened(
        request, answer, np.arange(k), np.bincount(found.labels, minlength=k), found.centers
    )


def linear_regression(request: Request) -> Answer:
    samples, (*x_names, y_name) = request.points()
    if not 0 < len(x_names) < len(samples):
        raise ValueError(
            "linear_regression needs columns of x, then one of y, and as many rows as columns. "
            f"Found {counted(len(samples), 'row')} of {[*x_names, y_name]}; see --columns."
        )
    for name, spread in zip(x_names, np.ptp(samples, axis=0), strict=False):
        if not spread:
            raise ValueError(f"{name!r} is constant, so it has no slope. Omit it with --columns.")
    fit = apps.linear_regression().run(samples, **request.options)
    rows = [
        *zip(x_names, np.ravel(fit.slope).tolist(), strict=True),
        ("(intercept)", fit.intercept),
    ]
    summary = f"{y_name}, fitted to {counted(len(samples), 'row')}. R squared {fit.r_squared:.6g}."
    facts = {"y": y_name, "points": len(samples), "r_squared": fit.r_squared}
    return Answer(summary, ["term", "coefficient"], rows, facts)


def pca(request: Request) -> Answer:
    points, names = request.points()
    found = apps.pca().run(points, **request.options)
    shares = found.variances / (found.variances.sum() or 1)
    summary = f"The principal components of {counted(len(points), 'point')}."
    facts = {"points": len(points), "mean": found.mean.tolist()}
    answer = Answer(summary, ["component", "variance", "share", *names], [], facts)
    return _shortened(
        request, answer, np.arange(len(names)), found.variances, shares, found.components
    )


def matmul(request: Request) -> Answer:
    if len(request.paths) != 2:
        raise ValueError(f"matmul takes two files, not {len(request.paths)}.")
    left, right = request.tables()
    for name, table in zip(request.names, (left, right), strict=True):
        if table.gaps:
            raise ValueError(f"line {table.gaps[0]} of {name} lacks a value, so it is no matrix.")
    product = apps.matmul().run((_exact(left.points), _exact(right.points)), **request.options)
    summary = f"{counted(len(product), 'row')} by {counted(len(right.names), 'column')}."
    return _shortened(request, Answer(summary, right.names, []), product)


def _exact(matrix: Array) -> Array:
    """Whole numbers are multiplied as integers, which do not round."""
    is_whole = (np.abs(matrix) < 2**53).all() and (matrix == matrix.round()).all()
    return matrix.astype(np.int64) if is_whole else matrix


def _shortened(request: Request, answer: Answer, *arrays: Array) -> Answer:
    """With these arrays side by side as its rows, as many as were asked for."""
    count = request.most_rows(len(arrays[0]))
    columns = [each for array in arrays for each in array[:count].reshape(count, -1).T.tolist()]
    summary = answer.summary + _cut(count, len(arrays[0]))
    return replace(answer, summary=summary, rows=list(zip(*columns, strict=True)))


def _cut(shown: int, available: int) -> str:
    return f" Showing {shown:,}; --top changes that." * (shown < available)


class Application(NamedTuple):
    answer: Callable[[Request], Answer]
    purpose: str
    flags: tuple[str, ...]  # beside the output's and the run's


_TEXT, _TABLE = ("encoding", "errors"), ("columns", "separator", "decimal", "header", "encoding")
_KMEANS = ("k", "max_iter", "tol", "labels", "top")
APPLICATIONS = {
    each.answer.__name__: each
    for each in (
        Application(word_count, "texts: how often each word occurs", (*_TEXT, "top")),
        Application(inverted_index, "texts: which files hold each word", (*_TEXT, "top")),
        Application(string_match, "texts: how often the --words occur", (*_TEXT, "words")),
        Application(histogram, "images: the pixels at each level of each colour", ()),
        Application(kmeans, "tables: the centres of -k clusters", (*_TABLE, *_KMEANS)),
        Application(linear_regression, "tables: the last column, fitted to the others", _TABLE),
        Application(pca, "tables: the directions of most variance", (*_TABLE, "top")),
        Application(matmul, "two tables: their matrix product", (*_TABLE, "top")),
    )
}
