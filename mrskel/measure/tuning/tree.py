"""A small decision tree from features to settings, which scikit-learn fits and anyone can read.

It predicts every setting's regret, and not just the winner. A classifier would work as hard to
tell two settings that tie as to avoid one that takes three times as long.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mrskel.measure.features import Features
from mrskel.measure.machine import Machine
from mrskel.measure.plan import Configuration
from mrskel.measure.wording import describe
from mrskel.native import Array
from mrskel.tables import counted

type Facts = Mapping[str, float]
_FOLDS = "values fold"
_LEAST_SWEEPS_IN_A_LEAF, _SWEEPS_TO_SPARE = 2, 12


def facts_of(features: Features, machine: Machine) -> Facts:
    """What the tree may ask about. Sizes in caches carry over to other machines."""
    table_bytes = features.distinct_keys * features.pair_bytes
    return {
        "pairs": features.pairs,
        "distinct keys": features.distinct_keys,
        "pairs per key": features.pairs / max(features.distinct_keys, 1),
        "skew": features.skew,
        "bytes in a pair": features.pair_bytes,
        _FOLDS: features.folds,
        "key range (0 if none)": features.key_range or 0,
        "chunks": features.chunks,
        "cores": machine.cores,
        "table size in level 2 caches": table_bytes / max(machine.caches.level2, 1),
        "table size in level 3 caches": table_bytes / max(machine.caches.level3, 1),
    }


@dataclass(frozen=True)
class Leaf:
    ranking: tuple[Configuration, ...]  # best first
    sweeps: int

    def leaf_for(self, facts: Facts) -> Leaf:
        return self

    def lines(self) -> Iterator[str]:
        yield f"{describe(self.ranking[0])}  # {counted(self.sweeps, 'sweep')}"


@dataclass(frozen=True)
class Branch:
    fact: str
    threshold: float
    above: Leaf | Branch
    below: Leaf | Branch

    def leaf_for(self, facts: Facts) -> Leaf:
        return (self.above if facts[self.fact] > self.threshold else self.below).leaf_for(facts)

    def lines(self) -> Iterator[str]:
        yield f"if {self.fact}{f' > {self.threshold:,.15g}' * (self.fact != _FOLDS)}:"
        yield from (f"    {line}" for line in self.above.lines())
        yield "else:"
        yield from (f"    {line}" for line in self.below.lines())


def fitted(
    facts: Sequence[Facts], regrets: Array, settings: Sequence[Configuration], depth: int
) -> Leaf | Branch:
    """`regrets` has a row for each of `facts`, and a column for each of `settings`."""
    try:
        from sklearn.tree import DecisionTreeRegressor
    except ImportError as error:
        raise ImportError("Learning needs scikit-learn: pip install scikit-learn") from error
    least = _LEAST_SWEEPS_IN_A_LEAF if len(facts) >= _SWEEPS_TO_SPARE else 1
    model = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=least, random_state=0)
    # With logarithms, a threshold between a thousand and a million is 32,000 and not 500,000.
    model.fit(np.log1p([list(each.values()) for each in facts]), np.log(regrets))
    return _copied(model.tree_, 0, list(facts[0]), settings)


def _copied(
    tree: Any, node: int, names: list[str], settings: Sequence[Configuration]
) -> Leaf | Branch:
    """One of scikit-learn's nodes, without the questions whose answer changes nothing."""
    order = np.argsort(tree.value[node].ravel(), kind="stable")
    leaf = Leaf(tuple(settings[i] for i in order), int(tree.n_node_samples[node]))
    if tree.children_left[node] < 0:
        return leaf
    sides = tree.children_right[node], tree.children_left[node]
    above, below = (_copied(tree, side, names, settings) for side in sides)
    if all(isinstance(s, Leaf) and s.ranking[0] == leaf.ranking[0] for s in (above, below)):
        return leaf
    threshold = float(f"{np.expm1(tree.threshold[node]):.3g}")
    return Branch(names[tree.feature[node]], threshold, above, below)
