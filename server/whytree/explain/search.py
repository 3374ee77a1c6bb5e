"""Asking, for many sets of observed states, how probable each further state is."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from whytree.inference.budget import Budget
from whytree.inference.pairs import Line
from whytree.inference.problem import Problem
from whytree.inference.propagation import Propagation
from whytree.inference.rationing import afford, rows_that_fit
from whytree.inference.states import Indices
from whytree.inference.sweeps import Batch
from whytree.model.errors import LimitExceeded
from whytree.model.network import Array
from whytree.model.query import Evidence, Query

_FEWEST_PATHS, _MOST_PATHS = 8, 2048
_BATCH_BYTES = 64 * 1024**2
"""Each path is priced as a row of its own, though those that begin alike share most of one."""
_PRODUCTS = 3
"""A row takes each product once inward and twice outward."""
_CALL_WORK, _STATE_WORK = 2000, 40
"""The multiplications that take as long as one NumPy call, and as scoring one state."""


class Search:
    def __init__(
        self, query: Query, layers: Sequence[Sequence[Evidence]], wanted: list[int], budget: Budget
    ) -> None:
        self._layers = count = len(layers)
        problem = Problem(query.network, layers, query.interventions, budget, wanted, sweeps=len(wanted) ** 2)
        self.price = afford((problem, 2 * count))
        room = min(max(_BATCH_BYTES, problem.price(_FEWEST_PATHS * count)), budget.room // 2)
        self._batch_size = max(2, rows_that_fit([(problem, count)], _MOST_PATHS, room))
        self.budget = budget.less(problem.price(self._batch_size * count))
        """What is left."""
        self._propagation, plan = Propagation(problem), problem.plan()
        self.axis, self.log_mass = self._propagation.axis, self._propagation.log_mass
        self._line = Line(plan, self.axis)
        self.places = self._line.places.take(self.axis.owner)
        """For each code, the place of its variable in the order that `later_joints` goes by."""
        shared = _PRODUCTS * (plan.work + _CALL_WORK * len(plan.joins)) // self._batch_size
        self._work = count * (problem.slices * (self._line.work + shared) + _STATE_WORK * len(self.places))

    def check_work(self, paths: int, what: str, advice: str) -> None:
        if (work := paths * self._work) > self.budget.work:
            what = f"{what}, at about {work:.1e} multiplications,"
            raise LimitExceeded(what, "multiplications", self.budget.work, advice)

    def joints(self, paths: Indices) -> Array:
        """log p(state, path, findings), with axes (layer, state, path).

        The values for a path's own variables mean nothing.
        """
        lots = (paths[:, at : at + self._batch_size] for at in range(0, paths.shape[1], self._batch_size))
        logs = [self._by_layer(self._propagation.read(self._batch(lot)).seen) for lot in lots]
        return np.add(np.concatenate(logs, 2), self._propagation.log_likelihood().T[:, :, None], order="C")

    def later_joints(self, paths: Indices) -> Iterator[tuple[Indices, Array]]:
        """Some of the paths at a time, with their joints; −∞ for states no later than the path's last.

        Paths that differ only in their last state share a stem, which is one row of a batch.
        """
        if not paths.size:
            return
        # By place, so that the stems of a batch skip the same variables.
        order = np.lexsort((self.places.take(paths) * len(self.places) + paths)[::-1])
        stems, last = paths[:-1].take(order, 1), paths[-1].take(order)
        begins = np.append(True, (stems[:, 1:] != stems[:, :-1]).any(0))
        width = min(len(self._in_line(last)), self._batch_size - 1)
        for start, stop in pairwise([*begins.nonzero()[0][:: self._batch_size // (width + 1)], len(order)]):
            batch = self._batch(stems[:, start:stop][:, begins[start:stop]])
            row, further = begins[start:stop].cumsum() - 1, self._in_line(last[start:stop])
            for at in range(0, len(further), width):
                seen = further[at : at + width]
                chosen, column = (last[start:stop, None] == seen).nonzero()
                logs = self._by_layer(self._propagation.read_pairs(batch, seen, self._line))
                yield order[start + chosen], logs.take(row[chosen] * len(seen) + column, 2)

    def _in_line(self, codes: Indices) -> Indices:
        """Each once, in the order of their places."""
        distinct = np.bincount(codes).nonzero()[0]
        return distinct.take(self.places.take(distinct).argsort(kind="stable"))

    def _batch(self, paths: Indices) -> Batch:
        layers = self._layers
        return Batch(np.arange(layers).repeat(paths.shape[1]), np.concatenate([paths] * layers, 1), False)

    def _by_layer(self, logs: Array) -> Array:
        return logs.reshape(len(logs), self._layers, math.prod(logs.shape[1:]) // self._layers).swapaxes(0, 1)
