"""Small networks never take the paths meant for hard ones, unless the thresholds come down."""

from typing import NamedTuple

import pytest

from whytree.inference import Budget, Tuning


class Engine(NamedTuple):
    thresholds: dict
    paths: set
    """Those that every property test must have taken."""


_SHARING = {
    "shared_entries": 0,
    "thread_work": 0,
    "threads": 3,
    "poll_work": 100,
    "batch_work": 0,
    "case_work": 0,
}
ENGINES = {
    "usual": Engine({}, set()),
    "logarithms": Engine(
        {"least_plain": 0.05, "large_step": 12, "blocked_side": 1, "sparse_share": 0.7}, {"logarithms"}
    ),
    "large tables": Engine(
        {"large_step": 0, "blocked_side": 0, "blas_side": 2, "lane_work": 0, "attempt_work": 10, **_SHARING},
        {"blocks", "search"},
    ),
    "sliced": Engine(
        {"least_slices": 4, "shared_entries": 0, "large_step": 4, "sparse_share": 1}, {"slices"}
    ),
}
_tunings = [Tuning()]


def tuned(*limits, **more):
    """A budget with the thresholds of the `engine` fixture, if the test has it."""
    return Budget(*limits, **more, tuning=_tunings[-1])


@pytest.fixture(params=ENGINES)
def engine(request):
    thresholds, paths = ENGINES[request.param]
    _tunings.append(tuning := Tuning(**thresholds))
    yield tuning
    _tunings.pop()
    if hasattr(request.function, "hypothesis"):
        assert paths <= tuning.taken
