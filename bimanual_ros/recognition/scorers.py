"""The scorers that the `scorer` setting chooses among.

Each is a folder with two modules, which are imported only when they are needed:

- `fitting.fit(lessons)` gives the arrays that a model keeps. It may import hmmlearn and scikit-learn.
- `scoring.scorer(fitted, kind)` makes a `Scorer` from those arrays, for hands of that kind.
"""

from importlib import import_module
from types import ModuleType

SCORERS = {
    "chains": "bimanual_ros.recognition.chains",
    "discrete": "bimanual_ros.recognition.discrete",
    "graph": "bimanual_ros.recognition.graph",
}


def fitting_of(scorer: str) -> ModuleType:
    return import_module(f"{SCORERS[scorer]}.fitting")


def scoring_of(scorer: str) -> ModuleType:
    return import_module(f"{SCORERS[scorer]}.scoring")
