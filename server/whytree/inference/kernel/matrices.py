"""A large step as a stack of matrix products, A (rows × terms) times B (terms × columns).

Eight rows of A at a time are copied side by side, and meet only those entries of B that are not zero: most
large tables are mostly zeros. Where all three sides are long and B is dense, BLAS does better.
"""

from typing import Final

import numpy as np

from whytree.inference.kernel.axes import COLUMN, RESULT, ROW, STACK, TERM, A, Axes, B
from whytree.inference.kernel.dialect import (
    Ints,
    Reals,
    inline,
    native,
    new_ints,
    new_reals,
    vectorised,
    with_gil,
)
from whytree.inference.kernel.semiring import MAX_SUM, SUM_PRODUCT, with_term, zero
from whytree.inference.kernel.workspace import BLAS, BLOCKS, Workspace

_BLOCK: Final = 8
_BLAS_PIECE: Final = 33554432
"""Multiplications between two polls."""


class Matrices:
    _work: Workspace
    _values: Reals
    _rows: int
    _columns: int
    _terms: int
    _ints: Ints
    # Where in `_ints` each list begins: the offsets of a group in a table, then B's entries by column.
    _row_a: int
    _row_result: int
    _column_b: int
    _column_result: int
    _term_a: int
    _term_b: int
    _column_end: int
    _entry_term: int
    _reals: Reals
    """B's entries, then the copy of some rows of A, then their results."""

    def __init__(self, work: Workspace, values: Reals) -> None:
        self._work, self._values = work, values
        self._ints, self._reals = work.ints(0, 0), work.reals(0, 0.0)

    @vectorised
    def multiply(self, ring: int, axes: Axes, lanes: int, to: int, a: int, b: int) -> None:
        stack = self._list_offsets(axes)
        for place in range(stack):
            for lane in range(lanes):
                x, y = a + lane + self._ints[place], b + lane + self._ints[stack + place]
                z = to + lane + self._ints[2 * stack + place]
                entries = self._list_entries(y, zero(ring != SUM_PRODUCT))
                shortest = min(self._rows, self._columns, self._terms)
                dense: bool = 6 * entries > self._terms * self._columns
                if ring == SUM_PRODUCT and dense and shortest >= self._work.tuning.blas_side:
                    self._by_blas(z, x, y)
                    continue
                self._work.take(BLOCKS)
                for block in range((self._rows + _BLOCK - 1) // _BLOCK):
                    if ring == SUM_PRODUCT:
                        self._block(SUM_PRODUCT, block * _BLOCK, z, x)
                    elif ring == MAX_SUM:
                        self._block(MAX_SUM, block * _BLOCK, z, x)
                    else:
                        self._block(ring, block * _BLOCK, z, x)
                    self._work.spend(_BLOCK * (entries + self._terms + self._columns) * (1 + 9 * (ring & 1)))

    @native
    def _list_offsets(self, axes: Axes) -> int:
        stack = axes.size(STACK)
        self._rows, self._columns, self._terms = axes.size(ROW), axes.size(COLUMN), axes.size(TERM)
        count = 3 * stack + 2 * self._rows + 3 * self._columns + (2 + self._columns) * self._terms + 1
        self._make_room(count, (self._columns + _BLOCK) * self._terms + _BLOCK)
        for table in range(3):
            axes.list_offsets(self._ints, table * stack, STACK, table)
        self._row_a = 3 * stack
        self._row_result = axes.list_offsets(self._ints, self._row_a, ROW, A)
        self._column_b = axes.list_offsets(self._ints, self._row_result, ROW, RESULT)
        self._column_result = axes.list_offsets(self._ints, self._column_b, COLUMN, B)
        self._term_a = axes.list_offsets(self._ints, self._column_result, COLUMN, RESULT)
        self._term_b = axes.list_offsets(self._ints, self._term_a, TERM, A)
        self._column_end = axes.list_offsets(self._ints, self._term_b, TERM, B)
        self._entry_term = self._column_end + self._columns
        return stack

    @native
    def _make_room(self, ints: int, reals: int) -> None:
        if ints > len(self._ints) or reals > len(self._reals):
            self._allocate(ints, reals)

    @with_gil
    def _allocate(self, ints: int, reals: int) -> None:
        if ints > len(self._ints):
            self._ints = new_ints(ints)
        if reals > len(self._reals):
            self._reals = new_reals(reals)

    @inline
    def _list_entries(self, b: int, nothing: float) -> int:
        count, terms, term_b, entry_term = 0, self._terms, self._term_b, self._entry_term
        for column in range(self._columns):
            start = b + self._ints[self._column_b + column]
            for term in range(terms):
                value = self._values[start + self._ints[term_b + term]]
                self._reals[count], self._ints[entry_term + count] = value, term * _BLOCK
                count += 1 if value != nothing else 0
            self._ints[self._column_end + column] = count
        return count

    @inline
    def _block(self, ring: int, first: int, to: int, a: int) -> None:
        copy = self._terms * self._columns
        a0, a1 = self._row(a, first), self._row(a, first + 1)
        a2, a3 = self._row(a, first + 2), self._row(a, first + 3)
        a4, a5 = self._row(a, first + 4), self._row(a, first + 5)
        a6, a7 = self._row(a, first + 6), self._row(a, first + 7)
        for term in range(self._terms):
            at, own = copy + term * _BLOCK, self._ints[self._term_a + term]
            self._reals[at], self._reals[at + 1] = self._values[a0 + own], self._values[a1 + own]
            self._reals[at + 2], self._reals[at + 3] = self._values[a2 + own], self._values[a3 + own]
            self._reals[at + 4], self._reals[at + 5] = self._values[a4 + own], self._values[a5 + own]
            self._reals[at + 6], self._reals[at + 7] = self._values[a6 + own], self._values[a7 + own]
        end, rows, sums = 0, min(_BLOCK, self._rows - first), copy + _BLOCK * self._terms
        for column in range(self._columns):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = zero(ring != SUM_PRODUCT)
            start, end = end, self._ints[self._column_end + column]
            for entry in range(start, end):
                value, at = self._reals[entry], copy + self._ints[self._entry_term + entry]
                s0 = with_term(ring, s0, value, self._reals[at])
                s1 = with_term(ring, s1, value, self._reals[at + 1])
                s2 = with_term(ring, s2, value, self._reals[at + 2])
                s3 = with_term(ring, s3, value, self._reals[at + 3])
                s4 = with_term(ring, s4, value, self._reals[at + 4])
                s5 = with_term(ring, s5, value, self._reals[at + 5])
                s6 = with_term(ring, s6, value, self._reals[at + 6])
                s7 = with_term(ring, s7, value, self._reals[at + 7])
            self._reals[sums], self._reals[sums + 1], self._reals[sums + 2] = s0, s1, s2
            self._reals[sums + 3], self._reals[sums + 4], self._reals[sums + 5] = s3, s4, s5
            self._reals[sums + 6], self._reals[sums + 7] = s6, s7
            start = to + self._ints[self._column_result + column]
            for row in range(rows):
                self._values[start + self._ints[self._row_result + first + row]] = self._reals[sums + row]

    @inline
    def _row(self, a: int, row: int) -> int:
        """Where it begins in A. The last is taken again to fill the last block."""
        return a + self._ints[self._row_a + min(row, self._rows - 1)]

    @native
    def _by_blas(self, to: int, a: int, b: int) -> None:
        self._work.take(BLAS)
        terms, columns = self._terms, self._columns
        most = min(self._rows, max(_BLOCK, min(_BLAS_PIECE // (terms * columns), 512)))
        copy, results = terms * columns, terms * (columns + most)
        self._make_room(0, results + most * columns)
        for column in range(columns):
            self._gather(column * terms, b + self._ints[self._column_b + column], self._term_b)
        for piece in range((self._rows + most - 1) // most):
            first = piece * most
            rows = min(most, self._rows - first)
            for row in range(rows):
                self._gather(copy + row * terms, a + self._ints[self._row_a + first + row], self._term_a)
            self._matmul(rows, copy, results)
            for row in range(rows):
                start, found = to + self._ints[self._row_result + first + row], results + row * columns
                for column in range(columns):
                    self._values[start + self._ints[self._column_result + column]] = self._reals[
                        found + column
                    ]
            self._work.spend(0.25 * rows * terms * columns)

    @inline
    def _gather(self, to: int, start: int, offsets: int) -> None:
        for term in range(self._terms):
            self._reals[to + term] = self._values[start + self._ints[offsets + term]]

    @with_gil
    def _matmul(self, rows: int, copy: int, results: int) -> None:
        numbers = np.asarray(self._reals)
        a, b = numbers[copy : copy + rows * self._terms], numbers[:copy].reshape(self._columns, -1)
        product = numbers[results : results + rows * self._columns]
        np.matmul(a.reshape(rows, -1), b.T, out=product.reshape(rows, -1))
