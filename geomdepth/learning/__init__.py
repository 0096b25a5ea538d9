"""Version spaces, Bayes depth, online learners, margins and boosting."""

from typing import Any

from geomdepth.learning.adversary import force_mistakes
from geomdepth.learning.boosting import BestVote, adaboost, best_vote
from geomdepth.learning.concentration import concentration_bound, median_concentration_bound
from geomdepth.learning.learners import (
    BayesPointLearner,
    DepthLearner,
    Halving,
    Learner,
    Perceptron,
)
from geomdepth.learning.margin_bounds import (
    MarginBound,
    approximation_bound,
    hoeffding_bound,
    margin_bound,
    uniform_deviation,
)
from geomdepth.learning.mistake_bounds import (
    centroid_mistake_bound,
    depth_mistake_bound,
    margin_mistake_bound,
)
from geomdepth.learning.online import Round, Trace, run_online
from geomdepth.learning.stumps import Stump
from geomdepth.learning.vote_law import VoteLaw
from geomdepth.learning.voting import VotingClassifier

__all__ = [
    "BayesPointLearner",
    "BestVote",
    "DepthLearner",
    "Halving",
    "Learner",
    "MarginBound",
    "Perceptron",
    "Round",
    "Stump",
    "Trace",
    "VoteLaw",
    "VotingClassifier",
    "adaboost",
    "approximation_bound",
    "best_vote",
    "centroid_mistake_bound",
    "concentration_bound",
    "depth_mistake_bound",
    "force_mistakes",
    "hoeffding_bound",
    "margin_bound",
    "margin_mistake_bound",
    "median_concentration_bound",
    "run_online",
    "uniform_deviation",
]


def __getattr__(name: str) -> Any:
    # BayesPointMachine needs scikit-learn, which is an extra and slow to import.
    if name != "BayesPointMachine":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from geomdepth.learning.estimator import BayesPointMachine

    return BayesPointMachine
