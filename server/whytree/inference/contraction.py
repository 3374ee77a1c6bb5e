"""Laying two tables out so that NumPy can multiply them and sum over their shared axes."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from whytree.inference.budget import Poll
from whytree.inference.joins import BATCH
from whytree.model.network import Array

_PIECE = 1 << 22
"""Multiplications between two polls; even in logs, they take well under a tenth of a second."""
_ALL = slice(None)


def in_pieces(
    contract: Callable[[str, Array, Array, int], Array],
    subscripts: str,
    a: Array,
    b: Array,
    work: int,
    poll: Poll,
) -> Array:
    """A long product is cut along axes of its result, so that it can be stopped."""
    poll()
    rows = max(a.shape[-1], b.shape[-1])
    if work * rows <= _PIECE:
        return contract(subscripts, a, b, work)
    left, right, out = scopes_of(subscripts)
    lengths = {**dict(zip(left, a.shape)), **dict(zip(right, b.shape)), BATCH: rows}
    work = math.prod(lengths.values()) // rows
    # A table without the axis is laid out again for each piece, so the axes of the larger go first.
    larger, cut = left if a.size > b.size else right, []
    for axis in sorted(
        out[:-1], key=lambda axis: (axis not in left or axis not in right, axis not in larger)
    ):
        if work * rows > _PIECE:
            cut.append(axis)
            work //= lengths[axis]
    result = np.empty([lengths[axis] for axis in out])
    for states in product(*[range(lengths[axis]) for axis in cut]):
        poll()
        piece = {axis: slice(state, state + 1) for axis, state in zip(cut, states)}
        x, y, z = (tuple([piece.get(axis, _ALL) for axis in scope]) for scope in (left, right, out))
        result[z] = contract(subscripts, a[x], b[y], work)
    return result


def scopes_of(subscripts: str) -> list[str]:
    """The axes of the two tables and of their product."""
    return subscripts.replace("->", ",").split(",")


class _Matrices(NamedTuple):
    """How a contraction becomes (stack, rows, inner) @ (stack, inner, columns)."""

    left: list[int]
    right: list[int]
    stack: int
    rows: int
    inner: int
    out: list[int]


@lru_cache(maxsize=8192)
def _matrices(subscripts: str, swapped: bool, left_batched: bool) -> _Matrices:
    left, right, out = scopes_of(subscripts)
    if swapped:
        left, right = right, left
    # A table with no batch of its own meets the other's batch as more columns.
    if not left_batched:
        left = left.replace(BATCH, "")
    stack = [axis for axis in out if axis in left and axis in right]
    rows = [axis for axis in left if axis not in right]
    columns = [axis for axis in right if axis not in left]
    inner = [axis for axis in left if axis not in out]
    return _Matrices(
        [left.index(axis) for axis in stack + rows + inner],
        [right.index(axis) for axis in stack + inner + columns],
        len(stack),
        len(rows),
        len(inner),
        [(stack + rows + columns).index(axis) for axis in out],
    )


def as_matmul(
    subscripts: str, a: Array, b: Array, times: np.ufunc, matmul: Callable[[Array, Array], Array]
) -> Array:
    if swapped := a.shape[-1] > b.shape[-1]:
        a, b = b, a
    batched = a.shape[-1] > 1
    left, right, stacked, rows, summed, out = _matrices(subscripts, swapped, batched)
    a, b = (a if batched else a[..., 0]).transpose(left), b.transpose(right)
    outer, columns = a.shape[: stacked + rows], b.shape[stacked + summed :]
    stack, inner = math.prod(outer[:stacked]), math.prod(a.shape[len(outer) :])
    a, b = a.reshape(stack, -1, inner), b.reshape(stack, inner, -1)
    product: Array = times(a, b) if inner == 1 else matmul(a, b)
    return product.reshape(outer + columns).transpose(out)


_Spread = tuple[list[int], tuple[slice | None, ...]]
"""A table's axes in the common order, and an index that adds those it lacks."""


@lru_cache(maxsize=8192)
def _spreads(subscripts: str) -> tuple[_Spread, _Spread, tuple[int, ...]]:
    left, right, out = scopes_of(subscripts)
    summed = [axis for axis in left if axis not in out]
    axes = [*summed, *out]
    first, second = (
        ([scope.index(x) for x in axes if x in scope], tuple([_ALL if x in scope else None for x in axes]))
        for scope in (left, right)
    )
    return first, second, tuple(range(len(summed)))


def as_broadcast(subscripts: str, a: Array, b: Array, add: np.ufunc) -> Array:
    """For small tables of logs."""
    (left, wider_left), (right, wider_right), summed = _spreads(subscripts)
    terms: Array = a.transpose(left)[wider_left] + b.transpose(right)[wider_right]
    if summed:
        terms = terms[0] if len(summed) == len(terms) == 1 else add.reduce(terms, summed)
    return terms
