"""The numbers of a plan's tables and gradients, and the one operation on them: multiply two, and sum.

Plain arithmetic is fast, and no number exceeds 1, so only underflow can hurt it. Each slot has a floor: a
lower bound on its positive entries. A product whose floor is too low is refused, and taken again in logs.
"""

from typing import Final

from whytree.inference.kernel.axes import COLUMN, ROW, TERM, Axes
from whytree.inference.kernel.dialect import Ints, Reals, inline, native, new_ints, new_reals, vectorised
from whytree.inference.kernel.graph import least_positive
from whytree.inference.kernel.matrices import Matrices
from whytree.inference.kernel.pieces import Pieces
from whytree.inference.kernel.placement import LANES, Placement
from whytree.inference.kernel.plan import Plan
from whytree.inference.kernel.products import product_time, take_step, write_step
from whytree.inference.kernel.scenario import VARIES
from whytree.inference.kernel.semiring import SUM_PRODUCT, encoded, zero
from whytree.inference.kernel.workspace import Workspace

_MOST_SAMPLED: Final = 128
_GOLDEN: Final = 0.6180339887498949
"""The fractions of its multiples spread evenly, and keep in step with no axis."""
_TAKEN_ONCE: Final = -2
_STEP_WORK: Final = 30.0
"""The multiplications that take as long as beginning a step."""


class Tables:
    plan: Plan
    placement: Placement
    address: Ints
    values: Reals
    floor: Reals
    _work: Workspace
    _axes: Axes
    _matrices: Matrices
    _pieces: Pieces
    _steps: Ints
    _steps_end: int
    _step_of: Ints
    """For each slot, where in `_steps` the small step that makes it stands; negative until it is kept."""

    def __init__(self, placement: Placement, work: Workspace) -> None:
        self.plan, self.placement, self.address = placement.plan, placement, placement.address
        self.values, self._steps = new_reals(placement.numbers), new_ints(placement.offsets)
        self.floor, self._step_of = work.reals(len(self.address), 1.0), work.ints(len(self.address), -1)
        self._work, self._steps_end, self._axes = work, 0, Axes(self.plan, work)
        self._matrices, self._pieces = Matrices(work, self.values), Pieces(work, self.values)

    @inline
    def table(self, slot: int) -> int:
        return slot if slot < self.plan.tables else slot - self.plan.tables

    @inline
    def end(self, slot: int) -> int:
        return self.address[slot] + self.placement.length(self.table(slot))

    @native
    def product_floor(self, a: int, b: int) -> float:
        """0 if a product of entries of these slots might underflow."""
        if self.floor[a] * self.floor[b] < self._work.tuning.least_plain:
            # The looser bound is more often enough to look at.
            if self.floor[a] > self.floor[b]:
                a, b = b, a
            self.tighten(a)
            if self.floor[a] * self.floor[b] < self._work.tuning.least_plain:
                self.tighten(b)
        floor = self.floor[a] * self.floor[b]
        return floor if floor >= self._work.tuning.least_plain else 0.0

    @native
    def tighten(self, slot: int) -> None:
        self.floor[slot] = least_positive(self.values, self.address[slot], self.end(slot))
        self._work.spend(self.end(slot) - self.address[slot])

    @vectorised
    def multiply(self, ring: int, result: int, a: int, b: int, products: float) -> None:
        lanes = self.placement.width[self.table(result)]
        if products >= self._work.tuning.large_step:
            self._multiply_large(ring, lanes, result, a, b, products)
        else:
            step = self._step_of[result] if self._step_of[result] >= 0 else self._write(result, a, b, lanes)
            to, x, y = self.address[result], self.address[a], self.address[b]
            take_step(ring, lanes, self.values, self._steps, step, to, x, y)
            self._work.spend(_STEP_WORK + product_time(ring, lanes) * products)
        if lanes < self.placement.lanes and self.placement.barren[result]:
            self._widen(result, ring != SUM_PRODUCT)

    @native
    def _write(self, result: int, a: int, b: int, lanes: int) -> int:
        """Returns where the step stands. One that may never be taken again leaves its room to the next."""
        self._axes.describe(self.table(result), self.table(a), self.table(b), lanes)
        start, end = self._steps_end, write_step(self._axes, self._steps, self._steps_end)
        changes = self.plan.role[result if result < self.plan.tables else self.plan.top] & VARIES
        if changes or self._step_of[result] == _TAKEN_ONCE:
            self._step_of[result], self._steps_end = start, end
        else:
            self._step_of[result] = _TAKEN_ONCE
        return start

    @inline
    def _widen(self, table: int, logs: bool) -> None:
        start, barren = self.address[table], encoded(logs, self.placement.barren[table])
        for entry in range(int(self.plan.size[table]) - 1, -1, -1):
            value, at = self.values[start + entry], start + LANES * entry
            self.values[at], self.values[at + 1] = barren, barren
            self.values[at + 2], self.values[at + 3] = value, value
        self.floor[table] = min(self.floor[table], self.placement.barren[table])

    @native
    def _multiply_large(self, ring: int, lanes: int, result: int, a: int, b: int, products: float) -> None:
        if self._size(a) < self._size(b):
            a, b = b, a
        if lanes == 1 and self._scatter(ring, result, a, b, products):
            return
        self._axes.describe(self.table(result), self.table(a), self.table(b), lanes)
        self._axes.as_matrices()
        to, x, y = self.address[result], self.address[a], self.address[b]
        # Lanes are as quick as blocks, until the copies of rows are used many times.
        uses = min(self._axes.size(COLUMN), 2 * self._axes.size(TERM) - 1)
        side = self._work.tuning.blocked_side
        if self._axes.size(ROW) >= side and 2 * uses >= side * (1 if lanes == 1 else 10):
            self._matrices.multiply(ring, self._axes, lanes, to, x, y)
        else:
            self._pieces.multiply(ring, self._axes, lanes, to, x, y)

    @native
    def _scatter(self, ring: int, result: int, large: int, small: int, products: float) -> bool:
        """From the entries of one operand that are not zero. False if too many are."""
        sparse, other, density = large, small, self._density(ring, large)
        # Each entry of that operand is looked at, which takes half the time of a product.
        own = self._density(ring, small)
        if own * products + 0.5 * self._size(small) < density * products + 0.5 * self._size(large):
            sparse, other, density = small, large, own
        # The other ways spend about as long on moving an entry as this one on two products.
        moved = self._size(large) + self._size(result)
        if product_time(ring, 1) * products > self._work.tuning.poll_work * self._size(result):
            sparse, other = large, small  # the other ways could not stop within one entry's sum
        elif density > self._work.tuning.sparse_share or density * products > 2 * moved:
            return False
        self._axes.describe(self.table(sparse), self.table(other), self.table(result), 1)
        x, y, to = self.address[sparse], self.address[other], self.address[result]
        self._pieces.scatter(ring, self._axes, x, y, to, self._size(result))
        return True

    @native
    def _density(self, ring: int, slot: int) -> float:
        """The share of its entries that are not zero, judged by a sample. One more keeps it above 0."""
        size, found = self._size(slot), 1
        count = min(16 + size // 512, _MOST_SAMPLED)
        for draw in range(1, count + 1):
            at = int(size * (draw * _GOLDEN - int(draw * _GOLDEN)))
            found += 1 if self.values[self.address[slot] + at] != zero(ring != SUM_PRODUCT) else 0
        return found / (count + 1.0)

    @inline
    def _size(self, slot: int) -> int:
        return int(self.plan.size[self.table(slot)])
