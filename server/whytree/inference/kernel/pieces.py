"""A large step as many small ones, which differ only in where they begin."""

from typing import Final

from whytree.inference.kernel.axes import ROW, STACK, TERM, A, Axes, B
from whytree.inference.kernel.dialect import Ints, Reals, native, new_ints, vectorised, with_gil
from whytree.inference.kernel.products import product_time, scatter_step, take_step, write_step
from whytree.inference.kernel.semiring import SUM_PRODUCT, zero
from whytree.inference.kernel.workspace import SCATTERED, Workspace

_PIECE_ROWS: Final = 256
_CLEARED_AT_ONCE: Final = 1048576


class Pieces:
    _work: Workspace
    _values: Reals
    _step: Ints
    """Where each piece begins in A, and in B; then the small step; then room for a list of its rows."""

    def __init__(self, work: Workspace, values: Reals) -> None:
        self._work, self._values, self._step = work, values, work.ints(0, 0)

    @vectorised
    def multiply(self, ring: int, axes: Axes, lanes: int, to: int, a: int, b: int) -> None:
        pieces = self._cut(axes, product_time(ring, lanes))
        rows, terms = axes.size(ROW), axes.size(TERM)
        for piece in range(pieces):
            x, y = a + self._step[piece], b + self._step[pieces + piece]
            take_step(ring, lanes, self._values, self._step, 2 * pieces, to + piece * rows * lanes, x, y)
            self._work.spend(product_time(ring, lanes) * rows * terms)

    @native
    def scatter(self, ring: int, axes: Axes, sparse: int, other: int, to: int, size: int) -> None:
        """On one lane, into a result of this size.

        `axes` describes the sparse operand as RESULT, the other as A, and the result as B.
        """
        self._work.take(SCATTERED)
        for part in range(size // _CLEARED_AT_ONCE + 1):
            for at in range(to + part * _CLEARED_AT_ONCE, to + min(size, (part + 1) * _CLEARED_AT_ONCE)):
                self._values[at] = zero(ring != SUM_PRODUCT)
            self._work.spend(min(size, _CLEARED_AT_ONCE))
        pieces = self._cut(axes, product_time(ring, 1))
        rows, terms = axes.size(ROW), axes.size(TERM)
        for piece in range(pieces):
            start, x, y = sparse + piece * rows, other + self._step[piece], to + self._step[pieces + piece]
            if ring == SUM_PRODUCT:  # a constant gets a loop of its own
                found = scatter_step(SUM_PRODUCT, self._values, self._step, 2 * pieces, start, x, y)
            else:
                found = scatter_step(ring, self._values, self._step, 2 * pieces, start, x, y)
            self._work.spend(rows + 4 * product_time(ring, 1) * found * terms)

    @native
    def _cut(self, axes: Axes, time: float) -> int:
        """The fastest of the kept axes stay rows, and the others make the pieces. Returns their count."""
        rows, terms = 1, axes.size(TERM)
        for axis in range(axes.kept):
            full: bool = rows * axes.length[axis] > _PIECE_ROWS and rows > 1
            full = full or rows * axes.length[axis] * terms * time > self._work.tuning.poll_work
            if full or (axis and axes.group[axis - 1] == STACK):
                axes.group[axis] = STACK
            else:
                axes.group[axis] = ROW
                rows *= axes.length[axis]
        pieces = axes.size(STACK)
        if 2 * (1 + pieces + terms) + 3 * rows > len(self._step):
            self._lengthen(2 * (1 + pieces + terms) + 3 * rows)
        axes.list_offsets(self._step, 0, STACK, A)
        axes.list_offsets(self._step, pieces, STACK, B)
        write_step(axes, self._step, 2 * pieces)
        return pieces

    @with_gil
    def _lengthen(self, count: int) -> None:
        self._step = new_ints(count)
