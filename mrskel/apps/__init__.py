"""Ready-made programs. Each is written with the public interface alone, so yours can be as fast.

A file is named after its application. The others hold parts: `seeding` of kmeans, `digits` of
matmul, `moments` of pca and linear_regression, and `common` of all four.
"""

from mrskel.apps.histogram import histogram
from mrskel.apps.inverted_index import inverted_index
from mrskel.apps.kmeans import Clustering, kmeans
from mrskel.apps.linear_regression import Fit, linear_regression
from mrskel.apps.matmul import matmul
from mrskel.apps.pca import PrincipalComponents, pca
from mrskel.apps.string_match import string_match
from mrskel.apps.word_count import word_count

__all__ = [
    "Clustering",
    "Fit",
    "PrincipalComponents",
    "histogram",
    "inverted_index",
    "kmeans",
    "linear_regression",
    "matmul",
    "pca",
    "string_match",
    "word_count",
]
