"""Reading pairs of wanted variables: each row of a batch, with each of some further states observed.

The further states lie on an axis of their own, which only the messages that they change have, so each
product is one of matrices. A plan is a tree with the wanted factors as leaves, which puts those in a line.
A state's messages travel only to the leaves after its own, and so each pair is found once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whytree.inference.arithmetic import Arithmetic
from whytree.inference.budget import Poll
from whytree.inference.contraction import scopes_of
from whytree.inference.joins import AXES, BATCH, READING
from whytree.inference.plan import Plan
from whytree.inference.states import StateAxis
from whytree.model.network import Array

Message = tuple[Array, float]
"""A table and its floor."""
Times = Callable[[str, Message, Message, int], Message]


class _Side(NamedTuple):
    """One of a step's two tables. What follows each comma, and each result, has further states."""

    slot: int
    up: str
    """The other table, this one -> the step's result."""
    down: str
    """The other table, what reaches the result -> what reaches this one."""


class _Fork(NamedTuple):
    first: _Side
    second: _Side
    result: int
    across: str
    """What reaches the result, the first table -> what reaches the second."""
    work: int


class Line:
    """The order in which a plan's wanted factors are read, and the way from each to the later ones."""

    def __init__(self, plan: Plan, axis: StateAxis) -> None:
        self._count = count = len(axis.spans)
        self._leaves = leaves = [1] * count + [0] * (plan.slots - count)
        states = [span.stop - span.start for span in axis.spans] + [0] * (plan.slots - count)
        work, self._forks = [0] * plan.slots, list[_Fork]()
        for (_, a, b, result, step), join in zip(plan.inward, plan.joins):
            left, right, to_left, to_right = _subscripts(join.inward)
            # The first side's states take this step once, and each step below the second side twice.
            if states[a] * (step + 2 * work[b]) <= states[b] * (step + 2 * work[a]):
                self._forks.append(_Fork(_Side(a, *left), _Side(b, *right), result, to_right, step))
            else:
                self._forks.append(_Fork(_Side(b, *right), _Side(a, *left), result, to_left, step))
            leaves[result], states[result] = leaves[a] + leaves[b], states[a] + states[b]
            work[result] = work[a] + work[b] + step

        self._start = start = [0] * plan.slots
        self._above = {plan.total: plan.slots - 1}
        """The slot where the outward sweep leaves what reaches each table."""
        before, total = [0] * plan.slots, 0
        for (a, _, _), (b, _, _), result, _, step in reversed(self._forks):
            start[a], start[b] = start[result], start[result] + leaves[a]
            before[a], before[b] = before[result], before[result] + states[a]
            self._above[a], self._above[b] = b, a
            total += step * (states[result] + before[a] * bool(leaves[a]) + before[b] * bool(leaves[b]))
        self.places = np.array(start[:count], np.intp)
        """For each wanted variable, its place in the line."""
        self.work = total // max(len(axis.codes), 1)
        """The multiplications for one further state of one row, on average."""

    def read(
        self, inward: Sequence[Message], outward: Sequence[Message], seen: Mapping[int, Array], times: Times
    ) -> Iterator[tuple[int, Array]]:
        """Wanted factors, each with its joint with the further states before it; axes (state, further, row).

        `inward` and `outward` are the slots after each sweep. `seen` has, for some wanted factors, a column
        of weights for each of their further states.
        """
        leaves, up, crossing = self._leaves, dict[int, Message](), dict[int, Message]()
        for slot, weights in seen.items():
            table = inward[slot][0]
            up[slot] = times(_own(table.ndim)[0], inward[slot], (weights, 0.0), table[..., 0].size)
        for first, second, result, across, work in self._forks:
            a, b = up.pop(first.slot, None), up.pop(second.slot, None)
            if a and leaves[second.slot]:
                crossing[result] = times(across, outward[self._above[result]], a, work)
            if (a or b) and self._start[result] + leaves[result] < self._count:
                up[result] = _side_by_side(
                    a and times(first.up, inward[second.slot], a, work),
                    b and times(second.up, inward[first.slot], b, work),
                )

        down: dict[int, Message] = {}
        for first, second, result, _, work in reversed(self._forks):
            above, crossed = down.pop(result, None), crossing.pop(result, None)
            if above and leaves[first.slot]:
                down[first.slot] = times(first.down, inward[second.slot], above, work)
            if crossed or (above and leaves[second.slot]):
                passed = above and times(second.down, inward[first.slot], above, work)
                down[second.slot] = _side_by_side(passed, crossed)
            for slot in first.slot, second.slot:
                if slot < self._count and slot in down:
                    table = inward[slot][0]
                    joint, _ = times(_own(table.ndim)[1], inward[slot], down.pop(slot), table[..., 0].size)
                    yield slot, joint


def product(
    arithmetic: Arithmetic, rows: int, poll: Poll, subscripts: str, a: Message, b: Message, work: int
) -> Message:
    """Of a message without further states and one with them."""
    tables, floors = [a[0], b[0]], [a[1], b[1]]
    arithmetic.run([(subscripts, 0, 1, 0, work * b[0].shape[-2])], tables, floors, rows, poll)
    return tables[0], floors[0]


def _side_by_side(*messages: Message | None) -> Message:
    tables, floors = zip(*filter(None, messages))
    return np.concatenate(tables, -2) if len(tables) > 1 else tables[0], min(floors)


def _further(plain: str, other: str, result: str) -> str:
    return f"{plain}," + f"{other}->{result}".replace(BATCH, READING + BATCH)


@lru_cache(maxsize=8192)
def _subscripts(inward: str) -> tuple[tuple[str, str], tuple[str, str], str, str]:
    """For a step: the left side's up and down, the right side's, and across to each."""
    left, right, result = scopes_of(inward)
    return (
        (_further(right, left, result), _further(right, result, left)),
        (_further(left, right, result), _further(left, result, right)),
        _further(result, right, left),
        _further(result, left, right),
    )


@lru_cache(maxsize=64)
def _own(axes: int) -> tuple[str, str]:
    """For a wanted factor: times weights on its variable; and times what reaches it, summed over parents."""
    table = AXES[: axes - 1] + BATCH
    return _further(table, table[-2:], table), _further(table, table, table[-2:])
