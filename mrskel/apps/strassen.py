"""Strassen's product: seven products of quarters in place of eight, at the price of 18 sums."""

from typing import Any, NamedTuple

import numpy as np

import mrskel as ms
from mrskel.apps.common import (
    Array,
    InPlace,
    SingleThreadedBlas,
    bands_to_copy,
    beside,
    slices,
    whole,
)
from mrskel.apps.digits import EXACT_IN_FLOAT32, EXACT_IN_FLOAT64
from mrskel.apps.matmul import are_integers, as_floats, as_matrices, matmul
from mrskel.apps.passes import extremes
from mrskel.apps.tiles import InTiles


class Product(NamedTuple):
    """An operand may be a sum still to be done, such as `(np.add, a11, a22)`."""

    a: Any
    b: Any
    depth: int  # how many more times to divide
    largest_sum: float = 0  # a bound


def strassen(cutoff: int = 2048) -> ms.Skeleton:
    """`(a, b)` -> `a @ b`. Integers give int64: the exact answer, or else an `OverflowError`.

    Matrices are quartered while every side is longer than `cutoff`. Those whose sums would round
    an integer, overflow, or spread a NaN are multiplied in the ordinary way, as small ones are.

    >>> strassen(cutoff=1).run(([[1, 2], [3, 4]], [[5, 6], [7, 8]]))
    array([[19, 22],
           [43, 50]])
    """
    cutoff = whole("cutoff", cutoff, 1)

    def as_product(pair: Any) -> Product:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError("strassen takes a pair of matrices: strassen().run((a, b))")
        a, b = as_matrices(pair)
        shortest = min(*a.shape, *b.shape)
        depth = (max(shortest - 1, 0) // cutoff).bit_length()  # halvings to reach the cutoff
        return Product(a, b, depth)

    # Seven whole products would leave workers idle, unless there were one or seven of them.
    leaf, merging = ms.Pipe(summed, InTiles()), InPlace(in_bands, four_quarters)
    divided = ms.DaC(is_large, seven_products, leaf, merging.fill_all)
    # The top level is set apart, since its merge would run alone. So the workers share it.
    top = ms.Pipe(padded, ms.Map(seven_products, divided, list), merging)
    measuring, ordinary = ms.Pipe(operands, extremes()), ms.Pipe(operands, matmul())
    if_safe = ms.Pipe(beside(measuring, bounded), ms.If(is_safe, beside(top, trimmed), ordinary))
    return SingleThreadedBlas(ms.Pipe(as_product, ms.If(is_large, if_safe, ordinary)))


def is_large(product: Product) -> bool:
    return product.depth > 0


def seven_products(product: Product) -> list[Product]:
    """Each does its own sums, so that those too run side by side."""
    (a11, a12, a21, a22), (b11, b12, b21, b22) = map(quarters, summed(product))
    plus, minus = np.add, np.subtract
    pairs = [
        ((plus, a11, a22), (plus, b11, b22)),
        ((plus, a21, a22), b11),
        (a11, (minus, b12, b22)),
        (a22, (minus, b21, b11)),
        ((plus, a11, a12), b22),
        ((minus, a21, a11), (plus, b11, b12)),
        ((minus, a12, a22), (plus, b21, b22)),
    ]
    return [Product(a, b, product.depth - 1) for a, b in pairs]


def summed(product: Product) -> list[Array]:
    return [each[0](*each[1:]) if isinstance(each, tuple) else each for each in operands(product)]


def in_bands(products: list[Array]) -> tuple[Array, list[Any]]:
    """The whole product, still empty; and the same rows of the seven and of its quarters."""
    height, width = products[0].shape
    c = np.empty((2 * height, 2 * width), products[0].dtype)
    cuts = slices(height, len(bands_to_copy(c)))
    return c, [([m[rows] for m in products], [q[rows] for q in quarters(c)]) for rows in cuts]


def four_quarters(products: list[Array], targets: list[Array]) -> None:
    m1, m2, m3, m4, m5, m6, m7 = products
    c11, c12, c21, c22 = targets
    np.add(m1 + m4 - m5, m7, out=c11)
    np.add(m3, m5, out=c12)
    np.add(m2, m4, out=c21)
    np.add(m1 - m2 + m3, m6, out=c22)


def quarters(matrix: Array) -> tuple[Array, Array, Array, Array]:
    i, j = matrix.shape[0] // 2, matrix.shape[1] // 2
    return matrix[:i, :j], matrix[:i, j:], matrix[i:, :j], matrix[i:, j:]


def bounded(product: Product, found: list[Array]) -> Product:
    """Each level doubles both operands and halves the terms; a merge adds four."""
    a, b = (float(np.max([-float(each.min()), float(each.max()), 1])) for each in found)
    growth = 2.0**product.depth
    return product._replace(largest_sum=a * b * (len(product.b) + growth) * growth * 4)


def is_safe(product: Product) -> bool:
    """Integers are multiplied as floats, for the speed of BLAS, so no sum may be rounded."""
    if are_integers(operands(product)):
        return product.largest_sum < EXACT_IN_FLOAT64
    is_narrow = np.result_type(product.a, product.b).itemsize <= 4
    return product.largest_sum < float(np.finfo("f" if is_narrow else "d").max)


def padded(product: Product) -> Product:
    """As floats, with zeros added so that every side can be halved `depth` times."""
    a, b, depth, _ = product
    if are_integers((a, b)):
        dtype = np.float32 if product.largest_sum < EXACT_IN_FLOAT32 else np.float64
        a, b = a.astype(dtype), b.astype(dtype)
    a, b = (pad(each, 2**depth) for each in as_floats((a, b)))
    return Product(a, b, depth)


def pad(matrix: Array, multiple: int) -> Array:
    rows, columns = (-side % multiple for side in matrix.shape)
    return np.pad(matrix, [(0, rows), (0, columns)]) if rows or columns else matrix


def trimmed(product: Product, c: Array) -> Array:
    dtype = np.int64 if are_integers(operands(product)) else c.dtype
    return np.ascontiguousarray(c[: len(product.a), : product.b.shape[1]], dtype)


def operands(product: Product) -> tuple[Array, Array]:
    return product.a, product.b
