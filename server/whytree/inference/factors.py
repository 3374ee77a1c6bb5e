"""A problem's factors as arrays: its tables, less the axes that findings, interventions and a slice fix."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import repeat

import numpy as np

from whytree.inference.arithmetic import Arithmetic, Step, floor_of
from whytree.inference.joins import AXES, BATCH, READING
from whytree.inference.problem import Problem
from whytree.model.network import Array

Reader = tuple[str, Array, int]
"""Subscripts, an array and the work that turn the message at a factor into its two readings."""

_ALL = slice(None)
_EVERY_STATE = repeat(_ALL)


class Factors:
    def __init__(self, problem: Problem, held: Mapping[int, int]) -> None:
        self._problem = problem
        self._index: dict[int, int | slice] = {**problem.fixed}
        for variable, state in held.items():
            self._index[variable] = slice(state, state + 1)

    def index(self, node: int) -> tuple[int | slice, ...]:
        """The part of the node's table that is left."""
        return tuple(map(self._index.get, self._problem.graph.families[node], _EVERY_STATE))

    def tables(self, arithmetic: Arithmetic) -> tuple[list[Array], list[float]]:
        """One for each slot of the layout, before any finding is weighed in; and their floors."""
        problem, graph, drawn = self._problem, self._problem.graph, self._problem.tables
        untouched, tables, floors = self._index.keys().isdisjoint, [], []
        for node, scope in zip(problem.layout.nodes, problem.layout.scopes):
            if node is None:
                table, floor = _ones(*[1 if x in self._index else graph.cardinality[x] for x in scope]), 0.0
            elif node in drawn:
                table, floor = self._drawn(node)[self.index(node)], floor_of(drawn[node])
            else:
                table, floor = graph.tables[node], graph.floors[node]
                if not untouched(graph.families[node]):
                    table = table[self.index(node)]
            tables.append(table)
            floors.append(floor)
        return [*map(arithmetic.encode, tables)], floors

    def weigh(self, arithmetic: Arithmetic, tables: list[Array], floors: list[float]) -> list[Step]:
        """The steps that multiply findings into their tables. Their weights are added as further slots."""
        problem, layout, steps = self._problem, self._problem.layout, []
        for node, findings in problem.findings.items():
            slot = layout.slot_of[node]
            table = tables[slot]
            if node not in layout.sliced:
                weights, floor = problem.likelihood(node)
                subscripts = family_subscripts(table.ndim - 1)[node in layout.absorbed]
                steps.append((subscripts, slot, len(tables), slot, table.size // table.shape[-1]))
                tables.append(arithmetic.encode(weights[self._index.get(node, _ALL)]))
                floors.append(floor)
            elif layer := findings[0][0]:
                # Earlier layers do not see it, and there its table sums to one.
                tables[slot] = np.where(problem.reached(layer), table, arithmetic.one)
        return steps

    def reader(self, arithmetic: Arithmetic, node: int) -> Reader:
        """Ones, for the variable forced; and its table, for the variable seen."""
        problem, graph = self._problem, self._problem.graph
        if node in problem.tables:
            reader = _beside_ones(self._drawn(node))
        elif node in graph.readers:
            reader = graph.readers[node]
        else:
            reader = graph.readers[node] = _beside_ones(graph.tables[node])
        if not self._index.keys().isdisjoint(graph.families[node]):
            reader = reader[self.index(node)]
        return (
            family_subscripts(reader.ndim - 2)[2],
            arithmetic.encode(reader),
            reader.size // reader.shape[-1],
        )

    def _drawn(self, node: int) -> Array:
        """The node's table in each scenario."""
        return np.concatenate([self._problem.tables[node]] * self._problem.layers, -1)


@lru_cache(maxsize=256)
def _ones(*shape: int) -> Array:
    ones = np.ones((*shape, 1))
    ones.flags.writeable = False
    return ones


def _beside_ones(table: Array) -> Array:
    pair = np.ones((*table.shape[:-1], 2, table.shape[-1]))
    pair[..., 1, :] = table
    return pair


@cache
def family_subscripts(variables: int) -> tuple[str, str, str]:
    """For a table whose last variable is its own: times weights; that, summed over the variable; and
    times a reader, summed over the parents."""
    parents, own = AXES[: variables - 1], AXES[variables - 1]
    table = parents + own
    return (
        f"{table}{BATCH},{own}{BATCH}->{table}{BATCH}",
        f"{table}{BATCH},{own}{BATCH}->{parents}{BATCH}",
        f"{table}{BATCH},{table}{READING}{BATCH}->{own}{READING}{BATCH}",
    )
