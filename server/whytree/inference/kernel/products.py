"""The innermost loops: rows of a table, each a sum of products of two others.

A step is a list of integers: how many rows and terms it has; where each row begins in A, and in B; and
where each term lies from there in A, and in B. Rows are written one after another.
"""

from whytree.inference.kernel.axes import ROW, TERM, A, Axes, B
from whytree.inference.kernel.dialect import Ints, Reals, inline, native
from whytree.inference.kernel.placement import LANES
from whytree.inference.kernel.semiring import LOG_SUM, MAX_SUM, SUM_PRODUCT, times, with_term, zero


@inline
def product_time(ring: int, lanes: int) -> float:
    """In plain multiplications."""
    return 20.0 * lanes if ring == LOG_SUM else 0.5 * (1 + lanes)


@native
def write_step(axes: Axes, step: Ints, at: int) -> int:
    """Returns its end."""
    rows_end = axes.list_offsets(step, at + 2, ROW, A)
    terms_start = axes.list_offsets(step, rows_end, ROW, B)
    terms_end = axes.list_offsets(step, terms_start, TERM, A)
    step[at], step[at + 1] = rows_end - at - 2, terms_end - terms_start
    return axes.list_offsets(step, terms_end, TERM, B)


@inline
def take_step(ring: int, lanes: int, values: Reals, step: Ints, at: int, to: int, a: int, b: int) -> None:
    """Each call with a constant semiring, or number of terms, is compiled to a loop of its own."""
    terms = step[at + 1]
    if lanes == LANES and ring != SUM_PRODUCT:
        _on_lanes(ring, terms, values, step, at, to, a, b)
    elif lanes == LANES and terms == 1:
        _on_lanes(SUM_PRODUCT, 1, values, step, at, to, a, b)
    elif lanes == LANES and terms == 2:
        _on_lanes(SUM_PRODUCT, 2, values, step, at, to, a, b)
    elif lanes == LANES and terms == 3:
        _on_lanes(SUM_PRODUCT, 3, values, step, at, to, a, b)
    elif lanes == LANES and terms == 4:
        _on_lanes(SUM_PRODUCT, 4, values, step, at, to, a, b)
    elif lanes == LANES:
        _on_lanes(SUM_PRODUCT, terms, values, step, at, to, a, b)
    elif ring == SUM_PRODUCT and terms == 2:
        _on_rows(SUM_PRODUCT, 2, values, step, at, to, a, b)
    elif ring == SUM_PRODUCT and terms == 3:
        _on_rows(SUM_PRODUCT, 3, values, step, at, to, a, b)
    elif ring == SUM_PRODUCT:
        _on_rows(SUM_PRODUCT, terms, values, step, at, to, a, b)
    elif ring == MAX_SUM:
        _on_rows(MAX_SUM, terms, values, step, at, to, a, b)
    else:
        _on_rows(ring, terms, values, step, at, to, a, b)


@inline
def _on_lanes(ring: int, terms: int, values: Reals, step: Ints, at: int, to: int, a: int, b: int) -> None:
    rows = step[at]
    row_a, row_b, term_a = at + 2, at + 2 + rows, at + 2 + 2 * rows
    logs: bool = ring != SUM_PRODUCT
    for row in range(rows):
        x, y = a + step[row_a + row], b + step[row_b + row]
        s0, s1 = times(logs, values[x], values[y]), times(logs, values[x + 1], values[y + 1])
        s2, s3 = times(logs, values[x + 2], values[y + 2]), times(logs, values[x + 3], values[y + 3])
        for term in range(1, terms):
            i, j = x + step[term_a + term], y + step[term_a + terms + term]
            s0 = with_term(ring, s0, values[i], values[j])
            s1 = with_term(ring, s1, values[i + 1], values[j + 1])
            s2 = with_term(ring, s2, values[i + 2], values[j + 2])
            s3 = with_term(ring, s3, values[i + 3], values[j + 3])
        values[to], values[to + 1], values[to + 2], values[to + 3] = s0, s1, s2, s3
        to += LANES


@inline
def _on_rows(ring: int, terms: int, values: Reals, step: Ints, at: int, to: int, a: int, b: int) -> None:
    """Two rows at a time, whose sums do not wait for each other. If cheap, the last may be taken twice."""
    rows = step[at]
    row_a, row_b, term_a = at + 2, at + 2 + rows, at + 2 + 2 * rows
    if terms == 1:
        for row in range(rows):
            x, y = a + step[row_a + row], b + step[row_b + row]
            values[to + row] = times(ring != SUM_PRODUCT, values[x], values[y])
        return
    for pair in range((rows + 1) // 2):
        first, second = 2 * pair, min(2 * pair + 1, rows - 1)
        x0, y0 = a + step[row_a + first], b + step[row_b + first]
        x1, y1 = a + step[row_a + second], b + step[row_b + second]
        s0 = s1 = zero(ring != SUM_PRODUCT)
        for term in range(terms):
            i, j = step[term_a + term], step[term_a + terms + term]
            s0 = with_term(ring, s0, values[x0 + i], values[y0 + j])
            if ring != LOG_SUM or second > first:
                s1 = with_term(ring, s1, values[x1 + i], values[y1 + j])
        values[to + second], values[to + first] = s1, s0


@inline
def scatter_step(ring: int, values: Reals, step: Ints, at: int, sparse: int, other: int, to: int) -> int:
    """A step turned round: its rows are the entries of an operand, and only those that are not zero add
    their terms to the result. Returns how many those are. It needs room to list them after the step."""
    rows, terms = step[at], step[at + 1]
    row_a, row_b, term_a = at + 2, at + 2 + rows, at + 2 + 2 * rows
    first = end = term_a + 2 * terms
    for row in range(rows):  # without a branch, which would often be guessed wrong
        step[end] = row
        end += 1 if values[sparse + row] != zero(ring != SUM_PRODUCT) else 0
    for place in range(first, end):
        row = step[place]
        value, x, y = values[sparse + row], other + step[row_a + row], to + step[row_b + row]
        for term in range(terms):
            i, j = x + step[term_a + term], y + step[term_a + terms + term]
            values[j] = with_term(ring, values[j], value, values[i])
    return end - first
