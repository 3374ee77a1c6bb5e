"""What a problem's sweeps tell: every wanted variable's interventions at once, summed over any slices."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from whytree.inference.arithmetic import log_of
from whytree.inference.pairs import Line
from whytree.inference.problem import Problem
from whytree.inference.states import Indices, StateAxis
from whytree.inference.sweeps import Batch, Sweeps
from whytree.model.network import Array


class Readings(NamedTuple):
    """Natural logs. The wanted variables' states lie end to end on the first axis; rows are on the last."""

    mass: Array
    """p(findings)."""
    forced: Array
    """p(findings other than X's | do X=x)."""
    seen: Array
    """p(X=x, findings other than X's)."""


class Propagation:
    """A problem after its inward sweep."""

    def __init__(self, problem: Problem, axis: StateAxis | None = None) -> None:
        self._problem = problem
        self.axis = axis = axis or StateAxis(problem.wanted, problem.graph.cardinality)
        weights, lowest = np.ones((axis.bounds[-1], problem.scenarios)), 0.0
        self.weighted = False
        """Whether any wanted variable has a finding."""
        for variable, span in zip(problem.wanted, axis.spans):
            if variable in problem.findings:
                weights[span], floor = problem.likelihood(variable)
                self.weighted, lowest = True, min(lowest, floor)
        self._weights = weights, lowest
        self._whole = None if problem.slicing else next(self._slices())
        self.log_mass = np.empty(problem.scenarios)
        """For each scenario, the log of its probability."""
        if self._whole:
            self.log_mass[:] = self._whole.log_mass()
        else:
            self.log_mass[:] = np.logaddexp.reduce([sweeps.log_mass() for sweeps in self._slices()])

    def log_likelihood(self) -> Array:
        """The findings on the wanted variables, which readings leave out; axes (state, scenario)."""
        return log_of(self._weights[0])

    def read(self, batch: Batch | None = None) -> Readings:
        """Read a batch, or else each scenario as it is."""
        logs = self._summed(lambda sweeps: sweeps.read(batch))
        return Readings(logs[-1, 0], logs[:-1, 0], logs[:-1, 1])

    def read_pairs(self, batch: Batch, further: Indices, line: Line) -> Array:
        """log p(state, row, further state, findings) on these three axes; −∞ unless the state is later."""
        return self._summed(lambda sweeps: sweeps.read_pairs(batch, further, line))

    def gradients(self) -> list[Array]:
        """For each wanted variable, log ∂p(findings)/∂(table × its findings); axes (*family, scenario)."""
        problem, graph = self._problem, self._problem.graph
        shapes = [(*graph.tables[node].shape[:-1], problem.scenarios) for node in problem.wanted]
        totals = [np.full(shape, -math.inf) for shape in shapes]
        for sweeps in [self._whole] if self._whole else self._slices():
            for node, total, part in zip(problem.wanted, totals, sweeps.gradients()):
                view = total[sweeps.factors.index(node)]
                view[:] = part if self._whole else np.logaddexp(view, part)
        return totals

    def _summed(self, logs: Callable[[Sweeps], Array]) -> Array:
        return logs(self._whole) if self._whole else reduce(np.logaddexp, map(logs, self._slices()))

    def _slices(self) -> Iterator[Sweeps]:
        problem = self._problem
        for states in product(*[range(problem.graph.cardinality[variable]) for variable in problem.slicing]):
            sweeps = Sweeps(problem, self.axis, self._weights, dict(zip(problem.slicing, states)))
            sweeps.inward()
            yield sweeps
            sweeps.tables.clear()  # the caller still holds it while the next is made
