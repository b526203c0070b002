"""Ready-made programs. Each is written with the public interface alone, so yours can be as fast.

A file is named after its application. The others hold parts: `seeding` of kmeans, `tiles`,
`thin`, `digits` and `passes` of matmul, `moments` of pca and linear_regression, `sorting` of both
sorts, and `common` of most.
"""

from mrskel.apps.histogram import histogram
from mrskel.apps.inverted_index import inverted_index
from mrskel.apps.kmeans import Clustering, kmeans
from mrskel.apps.life import life
from mrskel.apps.linear_regression import Fit, linear_regression
from mrskel.apps.mandelbrot import mandelbrot
from mrskel.apps.matmul import matmul
from mrskel.apps.merge_sort import merge_sort
from mrskel.apps.n_queens import n_queens
from mrskel.apps.pca import PrincipalComponents, pca
from mrskel.apps.pi_digits import pi_digits
from mrskel.apps.quicksort import quicksort
from mrskel.apps.strassen import strassen
from mrskel.apps.string_match import string_match
from mrskel.apps.word_count import word_count

__all__ = [
    "Clustering",
    "Fit",
    "PrincipalComponents",
    "histogram",
    "inverted_index",
    "kmeans",
    "life",
    "linear_regression",
    "mandelbrot",
    "matmul",
    "merge_sort",
    "n_queens",
    "pca",
    "pi_digits",
    "quicksort",
    "strassen",
    "string_match",
    "word_count",
]
