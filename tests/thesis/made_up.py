"""Data that agree with each claim, for tests to spoil. Times are in any unit."""

from dataclasses import replace
from datetime import date

import numpy as np

from mrskel.thesis import EXPERIMENTS, Reproduction, Scale
from mrskel.thesis.records import Lap, Panel, Timing

SCALE = Scale.of(cores=2, memory=8e9)
PLACES = {
    "workers": [{"workers": 1}, {"workers": 2}],
    "heap": [{"heap": size, "workers": 2} for size in (4e6, 16e6, 64e6)],
    "buckets": [{"buckets": size, "workers": 2} for size in (2**8, 2**16, 2**24)],
}
REPEATING = {"pairs": 1000, "distinct_keys": 10, "pooled_keys": 10}
DISTINCT = {"pairs": 1000, "distinct_keys": 1000, "bypasses": 1}


def lap(seconds, minor=0, major=0, **parts):
    parts = {name.replace("paused", "minor collections"): each for name, each in parts.items()}
    return Lap(seconds, parts, {"minor_collections": minor, "major_collections": major})


def squeezed(small, middle, large):
    return [lap(small, minor=9, major=4), lap(middle, minor=2, major=1), lap(large)]


def storing(*seconds):
    return [lap(each + 5, store=each) for each in seconds]


def timed(*seconds):
    return list(map(lap, seconds))


AGREEING = {
    "5-schemes": [
        {"concurrent": storing(4, 4), "cached": storing(4, 2), "phoenix": storing(6, 3)},
    ],
    "5-manual": [{"skeleton": timed(4, 2), "poor": timed(9, 5), "good": timed(3, 1.5)}],
    "5.5": [{"phoenix": [lap(9, 9, paused=8), lap(4, 2, paused=3), lap(3, store=2)]}],
    "6.1.1": [{"phoenix": timed(1, 2, 9)}, {"phoenix": timed(4, 2, 9)}],
    "6.2.1": [{"no key pool": squeezed(9, 4, 2), "key pool": squeezed(6, 4, 3)}],
    "6.7": [{"no key pool": squeezed(6, 4, 2), "key pool": squeezed(9, 5, 3)}],
    "6.8": [{"old:young 2:1": squeezed(9, 4, 2), "old:young 1:1": squeezed(6, 3, 2)}],
    "6.9": [
        {"copying": squeezed(9, 3, 2), "compacting": squeezed(6, 4, 2)},
        {"copying": squeezed(9, 4, 2), "compacting": squeezed(9, 4, 2)},
    ],
    "6.11": [
        {"no key pool": timed(4, 3), "key pool": timed(5, 4), "key pool and bypass": timed(2, 1)}
    ],
}


def made_up(id, changes=(), counters=(), noise=0.01, seed=0):
    """`changes` has other laps for some (panel, label), and `counters` overrides all counts."""
    experiment, random = EXPERIMENTS[id], np.random.default_rng(seed)
    usual = DISTINCT if id in ("6.7", "6.11") else REPEATING

    def shaken(typical):
        factor = random.lognormal(0, noise)
        parts = {name: factor * each for name, each in typical.parts.items()}
        counts = usual | typical.counters | dict(counters)
        return replace(typical, seconds=factor * typical.seconds, parts=parts, counters=counts)

    def curve(label, laps):
        pool = {"key_pool": True} if id in ("6.8", "6.9") or label == "key pool" else {}
        return [
            Timing(label, place | pool, tuple(shaken(each) for _ in range(SCALE.rounds)))
            for place, each in zip(PLACES[experiment.against], laps, strict=True)
        ]

    def panel(number, curves):
        curves = {
            label: curve(label, dict(changes).get((number, label), laps))
            for label, laps in curves.items()
        }
        return Panel(f"Job {number}", "made up", next(iter(curves.values()))[0], curves)

    panels = [panel(*each) for each in enumerate(AGREEING[id])]
    return Reproduction(experiment, SCALE, panels, "a <made-up> machine", date(2000, 1, 1))
