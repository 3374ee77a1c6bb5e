"""Exact message passing along a plan.

The inward sweep sums the product of all factors. The outward sweep then finds what reaches each
wanted factor from all the others, which is the derivative of that sum (Darwiche, 2003): the network
with the variable's table and finding taken out. It sends real messages, as dividing fails on zeros.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import NamedTuple, TypeVar, TypeVarTuple

import numpy as np

from whytree.inference.arithmetic import Arithmetic, Logarithmic, Plain, Step, Underflow
from whytree.inference.factors import Factors, Reader, family_subscripts
from whytree.inference.lanes import Mask
from whytree.inference.pairs import Line, product
from whytree.inference.problem import Problem
from whytree.inference.states import Indices, StateAxis
from whytree.model.network import Array

Result = TypeVar("Result")
Asked = TypeVarTuple("Asked")

_SPENT = np.ones(1)
_PLAIN, _LOGARITHMIC = Plain(), Logarithmic()


class Batch(NamedTuple):
    """Rows that each take a scenario, and set some wanted variables on top of it."""

    scenario: Indices
    path: Indices
    """Axes (step, row): codes on the wanted variables' `StateAxis`."""
    forced: Mask | bool
    """For each row, whether its path is of interventions rather than findings."""
    only: Sequence[bool] | None = None
    """Which wanted variables to read, if not all. The others read as zero."""


class Sweeps:
    """One slice of a problem. It moves to logarithms by itself if plain numbers might underflow."""

    def __init__(
        self, problem: Problem, axis: StateAxis, weights: tuple[Array, float], held: Mapping[int, int]
    ) -> None:
        self._problem, self._plan, self._axis, self._weights = problem, problem.plan(), axis, weights
        self.factors = Factors(problem, held)
        self._spans = axis.spans.copy()
        for place, variable in enumerate(problem.wanted if held else ()):
            if variable in held:
                code = axis.bounds[place] + held[variable]
                self._spans[place] = slice(code, code + 1)
        self._arithmetic: Arithmetic = _PLAIN
        self.tables: list[Array] = []
        self._floors: list[float] = []
        self._readers: list[tuple[Reader, int, float, slice]] = []

    def inward(self) -> None:
        with suppress(Underflow):
            self._inward()
            return
        self._arithmetic = _LOGARITHMIC
        self._inward()

    def log_mass(self) -> Array:
        return self._arithmetic.log(self.tables[self._plan.total])

    def logs(self, slots: int) -> list[Array]:
        """The first so many tables as logs, and room for the others."""
        with np.errstate(divide="ignore"):
            logs = [*map(np.log, self.tables[:slots])] if self._arithmetic is _PLAIN else self.tables[:slots]
        return logs + [_SPENT] * (len(self.tables) - slots)

    def read(self, batch: Batch | None) -> Array:
        """Logs, with axes (state, forced or seen, row), and then the rows' total under one more state."""
        return self._retried(self._read, batch)

    def read_pairs(self, batch: Batch, further: Indices, line: Line) -> Array:
        """Logs, with axes (state, row, further state). The further states come in the order of the line."""
        return self._retried(self._read_pairs, batch, further, line)

    def gradients(self) -> list[Array]:
        """For each wanted factor, the log of what reaches it, with the factor's own axes."""
        return self._retried(self._gradients)

    def _retried(self, reading: Callable[[*Asked], Result], *asked: *Asked) -> Result:
        with suppress(Underflow):
            return reading(*asked)
        self._arithmetic = _LOGARITHMIC
        self._inward()
        return reading(*asked)

    def _inward(self) -> None:
        problem, plan, arithmetic = self._problem, self._plan, self._arithmetic
        problem.budget.poll()
        self.tables, self._readers = [], []
        tables, floors = self.tables, self._floors = self.factors.tables(arithmetic)
        self._bare, self._bare_floors = tables[: len(problem.wanted)], floors[: len(problem.wanted)]
        tables += [_SPENT] * (plan.slots - len(tables))
        floors += [0.0] * (plan.slots - len(floors))
        steps = self.factors.weigh(arithmetic, tables, floors) + plan.constant + plan.inward
        arithmetic.run(steps, tables, floors, problem.scenarios, problem.budget.poll)
        del tables[plan.slots :], floors[plan.slots :]
        for step in plan.constant:
            tables[step[2]] = _SPENT
        varied = enumerate(tables if problem.scenarios > 1 else ())
        self._by_scenario = [slot for slot, table in varied if table.shape[-1] > 1]

    def _outward(self, batch: Batch | None) -> tuple[list[Array], list[float], list[Step], int]:
        """Slots of their own for a reading, the steps that end with the outward sweep, and the rows."""
        plan, tables, floors = self._plan, self.tables.copy(), self._floors.copy()
        if batch is None:
            rows, steps = self._problem.scenarios, plan.outward.copy()
        else:
            rows, steps = len(batch.scenario), self._assign(batch, tables, floors)
            steps += plan.outward if batch.only is None else plan.outward_to(batch.only)
        tables[plan.slots - 1] = np.full(rows, self._arithmetic.one)
        return tables, floors, steps, rows

    def _read(self, batch: Batch | None) -> Array:
        plan, arithmetic, poll = self._plan, self._arithmetic, self._problem.budget.poll
        poll()
        if not self._readers:
            readers = [self.factors.reader(arithmetic, node) for node in self._problem.wanted]
            self._readers = [*zip(readers, plan.reaching, self._bare_floors, self._spans)]
        tables, floors, steps, rows = self._outward(batch)
        asked = [*compress(self._readers, batch.only)] if batch and batch.only is not None else self._readers
        for (subscripts, reader, work), reaching, floor, _ in asked:
            steps.append((subscripts, reaching, len(tables), reaching, work))
            tables.append(reader.take(batch.scenario, -1) if batch and reader.shape[-1] > 1 else reader)
            floors.append(floor)
        arithmetic.run(steps, tables, floors, rows, poll)
        sums = np.full((len(self._axis.codes) + 1, 2, rows), arithmetic.zero)
        for _, reaching, _, span in asked:
            sums[span] = tables[reaching]
        sums[-1] = tables[plan.total]
        return arithmetic.log(sums)

    def _read_pairs(self, batch: Batch, further: Indices, line: Line) -> Array:
        axis, arithmetic, poll = self._axis, self._arithmetic, self._problem.budget.poll
        poll()
        tables, floors, rows = self.tables.copy(), self._floors.copy(), len(batch.scenario)
        arithmetic.run(self._assign(batch, tables, floors), tables, floors, rows, poll)
        inward, owners = [*zip(tables, floors)], axis.owner.take(further).tolist()
        tables[self._plan.slots - 1] = np.full(rows, arithmetic.one)
        later = (line.places > line.places[owners[0]]).tolist()
        arithmetic.run([*self._plan.outward_to(later)], tables, floors, rows, poll)

        # The states of one variable are neighbours in the line.
        weights, seen, at = arithmetic.encode(1.0 * (axis.codes[:, None] == further))[..., None], {}, 0
        for slot, count in Counter(owners).items():
            seen[slot], at = weights[self._spans[slot], at : at + count], at + count
        sums = np.full((len(axis.codes), rows, len(further)), arithmetic.zero)
        times = partial(product, arithmetic, rows, poll)
        for slot, joint in line.read(inward, [*zip(tables, floors)], seen, times):
            # The further states before a variable are the first so many.
            sums[self._spans[slot], :, : joint.shape[1]] = joint.transpose(0, 2, 1)
        return arithmetic.log(sums)

    def _gradients(self) -> list[Array]:
        tables, floors, steps, rows = self._outward(None)
        self._arithmetic.run(steps, tables, floors, rows, self._problem.budget.poll)
        return [self._arithmetic.log(tables[slot]) for slot in self._plan.reaching]

    def _assign(self, batch: Batch, tables: list[Array], floors: list[float]) -> list[Step]:
        """An assignment keeps one state of its factor; an intervention also drops the table."""
        axis, arithmetic, (scenario, path, forced, _) = self._axis, self._arithmetic, batch
        places = axis.owner.take(path)
        rows = np.arange(len(scenario))
        assigned = np.zeros((len(axis.spans), len(rows)), bool)
        assigned[places, rows] = True
        allowed = (~assigned).take(axis.owner, 0)
        allowed[path, rows] = True
        dropped = assigned & forced
        weights, floor = self._weights
        weights = arithmetic.encode(weights.take(scenario, 1) * allowed)

        steps: list[Step] = []
        changed = set(places.ravel().tolist())
        for slot in changed:
            if (table := self._bare[slot]).shape[-1] > 1:
                table = table.take(scenario, -1)
            subscripts, size = family_subscripts(table.ndim - 1)[0], table.size // table.shape[-1]
            steps.append((subscripts, len(tables), len(tables) + 1, slot, size))
            tables += np.where(dropped[slot], arithmetic.one, table), weights[self._spans[slot]]
            floors += self._bare_floors[slot], floor
        for step in self._plan.inward:
            if step[1] in changed or step[2] in changed:
                steps.append(step)
                changed.add(step[3])
        for slot in self._by_scenario:
            if slot not in changed:
                tables[slot] = tables[slot].take(scenario, -1)
        return steps
