"""The most probable joint states of a problem's maximised variables, with the others summed out first.

The inward sweep takes maxima. Going back down, each step then chooses the states of the variables that
it removed, and any choice but the best has a known regret. So the next best answers are found by
deviating from a known one at one step, and choosing the best after it (Lawler, 1972).
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from whytree.inference.arithmetic import Maximising
from whytree.inference.joins import Join, Scope
from whytree.inference.problem import Problem
from whytree.inference.states import NO_STATES
from whytree.inference.sweeps import Sweeps
from whytree.model.network import Array

_States = list[Any]
"""For each node its state, or a slice of all its states until one is chosen; then 0, for the batch axis."""
_Choices = tuple[list[float], list[int]]
"""The log of each of a step's choices; and the choices, from the best down."""


def most_probable(problem: Problem, held: Mapping[int, int]) -> Iterator[tuple[list[int], float, float]]:
    """The possible joint states from the likeliest down, each with its log posterior and the next one's.

    The `held` variables are seen in these states. An answer has a state at the index of each other
    maximised variable.
    """
    plan, poll, factors = problem.plan(), problem.budget.poll, len(problem.layout.scopes)
    sweeps = Sweeps(problem, NO_STATES, (np.empty(0), 0.0), held)
    sweeps.inward()
    if (log_mass := sweeps.log_mass().item()) == -math.inf:
        return
    tables = sweeps.logs(factors)
    del sweeps
    Maximising().run(plan.inward, tables, [], 1, poll)
    settled = set(held).issuperset
    decisions = [
        (join, tables[step[1]], tables[step[2]])
        for step, join in zip(plan.inward, plan.joins)
        if not settled(join.gone)
    ][::-1]
    start: _States = [slice(None)] * len(problem.graph.cardinality) + [0]
    for variable in held:
        start[variable] = 0

    # An entry is an earlier answer's ranks at each decision, up to a last one where it deviates.
    best, found, known = tables[plan.total].item() - log_mass, count(), dict[object, _Choices]()
    heap: list[tuple[float, int, float, dict[int, int], int, int]] = [(-best, next(found), best, {}, -1, 0)]
    while heap:
        poll()
        negated, _, before, earlier, last, rank = heappop(heap)
        ranks, score, states = {**earlier, last: rank}, -negated, start.copy()
        for place, (join, left, right) in enumerate(decisions):
            if (choices := known.get(key := (place, _pick(join.kept)(states)))) is None:
                choices = known[key] = _choices(join, left, right, states)
            logs, order = choices
            chosen = ranks.get(place, 0)
            if place >= last and chosen + 1 < len(order):
                base, kept = (before, earlier) if place == last else (score, ranks)
                if (loss := logs[order[0]] - logs[order[chosen + 1]]) < math.inf:
                    heappush(heap, (loss - base, next(found), base, kept, place, chosen + 1))
            at, gone = order[chosen], join.gone
            for variable in gone[:0:-1]:
                at, states[variable] = divmod(at, left.shape[join.left.index(variable)])
            states[gone[0]] = at
        yield states, score, -heap[0][0] if heap else -math.inf


def _choices(join: Join, left: Array, right: Array, states: _States) -> _Choices:
    """Given the states chosen above. The variables still to be chosen have none, and so keep their axes."""
    a, b = left[_pick(join.left)(states)], right[_pick(join.right)(states)]
    if a.ndim > 1:
        axes = [axis for axis in join.left if isinstance(states[axis], slice)]
        a, b = a.transpose([axes.index(axis) for axis in join.gone if axis in axes]).ravel(), b.ravel()
    logs = (a + b).tolist()
    return logs, sorted(range(len(logs)), key=logs.__getitem__, reverse=True)


@lru_cache(maxsize=8192)
def _pick(scope: Scope) -> Callable[[_States], Any]:
    return itemgetter(*scope, -1)
