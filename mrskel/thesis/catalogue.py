"""The nine experiments, by id, in the thesis's order."""

from mrskel.thesis.buckets import BUCKETS
from mrskel.thesis.collecting import COLLECTORS, SHARE, YOUNG
from mrskel.thesis.experiment import Experiment
from mrskel.thesis.manual import MANUAL
from mrskel.thesis.pooling import BYPASS, DISTINCT_KEYS, REPEATING_KEYS
from mrskel.thesis.schemes import SCHEMES

EXPERIMENTS = {
    each.id: each
    for each in (
        *(SCHEMES, MANUAL, SHARE, BUCKETS),
        *(REPEATING_KEYS, DISTINCT_KEYS, YOUNG, COLLECTORS, BYPASS),
    )
}


def experiment_named(id: str) -> Experiment:
    """The experiment, or else an error that lists the ids. The number 6.11 serves for "6.11"."""
    if str(id) not in EXPERIMENTS:
        raise ValueError(f"There is no experiment {id!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[str(id)]
