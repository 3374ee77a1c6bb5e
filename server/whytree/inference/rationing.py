"""Keeping to the memory budget: by fewer cases at a time, by fewer rows, by slicing, or by refusing."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from whytree.inference.problem import Crowded, Problem
from whytree.inference.states import Indices

Result = TypeVar("Result")

BATCH_BYTES = 16 * 1024**2
"""Larger batches are no faster."""


def afford(*needs: tuple[Problem, int], slicing: bool = True) -> int:
    """Reserve the price of holding these problems and reading so many rows of each, sliced if need be."""
    prices = [problem.price(rows) for problem, rows in needs]
    budget, price = needs[0][0].budget, sum(prices)
    if (cases := max([problem.cases for problem, _ in needs])) > 1:
        # Drawn tables that do not fit at once are swept inward again for each level of a tree.
        if price > (room := min(budget.room, BATCH_BYTES * (16 if needs[0][0].tables else 1))):
            raise Crowded(max(1, cases * room // price))
    elif price > budget.room:
        refusal = needs[prices.index(max(prices))][0].refusal(price)
        while price > budget.room:
            if not (slicing and needs[prices.index(max(prices))][0].slice_further()):
                raise refusal
            prices = [problem.price(rows) for problem, rows in needs]
            price = sum(prices)
    budget.claim(price)
    return price


def in_chunks(cases: Indices, attempt: Callable[[Indices], Result]) -> Iterator[tuple[Indices, Result]]:
    """As many of the cases at a time as are not `Crowded`, each lot with its result."""
    size = len(cases)
    while len(cases):
        chosen = cases[:size]
        try:
            result = attempt(chosen)
        except Crowded as crowded:
            size = min(crowded.cases, len(chosen) - 1)
        else:
            yield chosen, result
            cases = cases[size:]


def rows_that_fit(needs: Sequence[tuple[Problem, int]], most: int, most_bytes: int = BATCH_BYTES) -> int:
    """How many times the rows of these afforded problems to read at once. Reserves the room for that."""
    budget, fixed = needs[0][0].budget, sum([problem.price(0) for problem, _ in needs])
    each = max(sum([problem.price(rows) for problem, rows in needs]) - fixed, 1)
    times = max(1, min(min(budget.room - fixed, most_bytes) // each, most))
    budget.claim(fixed + times * each)
    return times
