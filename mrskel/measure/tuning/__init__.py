"""Choose a run's options by search, or by a tree that is learned from sweeps."""

from mrskel.measure.tuning.learned import LearnedTuner, learn
from mrskel.measure.tuning.outcome import Trial, Tuning
from mrskel.measure.tuning.search import tune
from mrskel.measure.tuning.training import training_sweeps

__all__ = ["LearnedTuner", "Trial", "Tuning", "learn", "training_sweeps", "tune"]
