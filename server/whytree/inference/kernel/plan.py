"""A recipe for summing the product of all factors, two tables at a time: bucket elimination (Dechter, 1999).

Planning sees scopes, never a number. The tables of a plan form a binary tree. Its leaves are the layout's
factors and one constant, `unit`; each later table is the product of two earlier ones, summed over the
variables that no other table holds.
"""

from math import inf, log, log1p
from typing import Final

from whytree.inference.kernel.dialect import Ints, Reals, inline, native
from whytree.inference.kernel.layout import Layout
from whytree.inference.kernel.order import HOPELESS
from whytree.inference.kernel.scenario import FAMILY, MAXIMISED, STATES, VARIES
from whytree.inference.kernel.workspace import Workspace

READ: Final = 3
"""STATES or FAMILY."""
_CHOICE: Final = 24
"""A step chooses among so many tables of its bucket, which keeps a bucket of thousands linear."""


class Plan:
    layout: Layout
    order: Ints
    unit: int
    tables: int
    top: int
    """The table that holds the whole sum."""
    first_maximum: int
    """From this table on, steps keep the largest term in place of the sum."""
    left: Ints
    right: Ints
    above: Ints
    role: Ints
    """Those of all the factors under the table."""
    first_axis: Ints
    scope: Ints
    size: Reals
    products: Reals
    """The multiplications that make each table."""
    fixed_work: float
    """Of the steps that are taken once. Infinite if the plan is hopeless, and then left unfinished."""
    sweep_work: float
    """Of those taken in each pair of sweeps."""
    widest: int
    """The table whose step has the most products."""
    _work: Workspace
    _rank: Ints
    _holders: Ints
    _in_step: Ints
    _bucket: Ints
    _next: Ints

    def __init__(self, layout: Layout, work: Workspace, order: Ints) -> None:
        count = layout.factors
        most = 2 * count + 1
        for factor in range(count):
            most += 1 if layout.role[factor] & MAXIMISED else 0
        self.layout, self.order, self._work = layout, work.more_ints(order, len(order)), work
        self.unit = self.top = self.widest = count
        self.left, self.right, self.above = work.ints(most, -1), work.ints(most, -1), work.ints(most, -1)
        self.role, self.first_axis, self._next = (
            work.ints(most, 0),
            work.ints(most + 1, 0),
            work.ints(most, -1),
        )
        self.scope = work.more_ints(layout.scope, 3 * len(layout.scope))
        self.size, self.products = work.reals(most, 1.0), work.reals(most, 0.0)
        self._rank, self._holders = work.ints(count, 0), work.ints(count, 0)
        self._in_step, self._bucket = work.ints(count, -1), work.ints(count + 1, -1)
        self.tables, self.first_maximum, self.fixed_work, self.sweep_work = count + 1, most, 0.0, 0.0
        self._fill_buckets()
        self._empty_buckets()

    @inline
    def work(self, sweeps: float) -> float:
        return self.fixed_work + sweeps * self.sweep_work

    @native
    def best_to_slice(self) -> int:
        """The variable that frees the most memory for each further sweep that it costs; or -1."""
        freed: Reals = self._work.reals(self.layout.factors, 0.0)
        total, best, least = 1.0, -1, 0.0
        for table in range(self.tables):
            total += self.size[table]
            for axis in range(self.first_axis[table], self.first_axis[table + 1]):
                freed[self.scope[axis]] += self.size[table] * (1 - 1.0 / self.layout.states[self.scope[axis]])
        for variable in range(self.layout.factors):
            if freed[variable] > 0:
                left = log1p(-freed[variable] / total) / log(self.layout.states[variable])
                if left < least:
                    best, least = variable, left
        return best

    @native
    def _fill_buckets(self) -> None:
        for place in range(self.unit):
            self._rank[self.order[place]] = place
        for factor in range(self.unit):
            self.role[factor] = self.layout.role[factor] & (STATES | FAMILY | VARIES)
            self.first_axis[factor + 1] = self.layout.first_axis[factor + 1]
            for axis in range(self.first_axis[factor], self.first_axis[factor + 1]):
                self._holders[self.scope[axis]] += 1
                self.size[factor] *= self.layout.states[self.scope[axis]]
            self._count(factor, self.size[factor], 1 if self.role[factor] & READ else 0)
            self._put(factor)
        self.first_axis[self.unit + 1] = self.first_axis[self.unit]

    @native
    def _empty_buckets(self) -> None:
        """The last bucket holds the tables without variables."""
        for bucket in range(self.unit + 1):
            variable = self.order[bucket] if bucket < self.unit else -1
            if variable >= 0 and self.layout.role[variable] & MAXIMISED and self.layout.has_axis[variable]:
                self.first_maximum = min(self.first_maximum, self.tables)
            while self._bucket[bucket] >= 0 and self.fixed_work < inf:
                left = self._take(bucket)
                if bucket == self.unit and self._bucket[bucket] < 0:
                    self.top = left
                else:
                    self._join(left, self._take(bucket) if self._bucket[bucket] >= 0 else self.unit)
        self.first_maximum = min(self.first_maximum, self.tables)

    @inline
    def _put(self, table: int) -> None:
        bucket = self.unit
        for axis in range(self.first_axis[table], self.first_axis[table + 1]):
            bucket = min(bucket, self._rank[self.scope[axis]])
        self._next[table] = self._bucket[bucket]
        self._bucket[bucket] = table

    @inline
    def _take(self, bucket: int) -> int:
        """The table that widens the coming step least. Constants go first: their product is never redone."""
        table, before, best, before_best, least = self._bucket[bucket], -1, -1, -1, inf
        for _ in range(_CHOICE):
            cost = self.size[table] * (2 if self.role[table] else 1)
            for axis in range(self.first_axis[table], self.first_axis[table + 1]):
                if self._in_step[self.scope[axis]] == self.tables:
                    cost /= self.layout.states[self.scope[axis]]
            cost += 1e-6 * self.size[table]
            if cost < least:
                best, before_best, least = table, before, cost
            before, table = table, self._next[table]
            if table < 0:
                break
        if before_best < 0:
            self._bucket[bucket] = self._next[best]
        else:
            self._next[before_best] = self._next[best]
        for axis in range(self.first_axis[best], self.first_axis[best + 1]):
            self._holders[self.scope[axis]] -= 1
            self._in_step[self.scope[axis]] = self.tables
        return best

    @native
    def _join(self, left: int, right: int) -> None:
        table, start = self.tables, self.first_axis[self.tables]
        if start + 2 * 64 > len(self.scope):
            self.scope = self._work.more_ints(self.scope, 2 * (start + 64))
        end, products = start, 1.0
        for side in range(2):
            operand = right if side else left
            self.above[operand] = table
            for axis in range(self.first_axis[operand], self.first_axis[operand + 1]):
                variable = self.scope[axis]
                if self._in_step[variable] != table:
                    continue
                self._in_step[variable] = -1
                products *= self.layout.states[variable]
                waits: bool = table < self.first_maximum and self.layout.role[variable] & MAXIMISED > 0
                if self._holders[variable] or waits:
                    self._holders[variable] += 1
                    self.size[table] *= self.layout.states[variable]
                    self._insert(start, end, variable)
                    end += 1
        self.left[table], self.right[table], self.first_axis[table + 1] = left, right, end
        self.role[table], self.products[table] = self.role[left] | self.role[right], products
        self.tables += 1
        if products > self.products[self.widest]:
            self.widest = table
        outward = (1 if self.role[left] & READ else 0) + (1 if self.role[right] & READ else 0)
        self._count(table, products if products < HOPELESS else inf, outward)
        self._put(table)

    @inline
    def _insert(self, start: int, end: int, variable: int) -> None:
        """The variable to go first runs fastest, so that all products agree on the order of their axes."""
        while end > start and self._rank[self.scope[end - 1]] < self._rank[variable]:
            self.scope[end] = self.scope[end - 1]
            end -= 1
        self.scope[end] = variable

    @inline
    def _count(self, table: int, products: float, outward: int) -> None:
        if products == inf or not self.role[table] & VARIES:
            self.fixed_work += products
        if products < inf:
            self.sweep_work += products * (outward + (1 if self.role[table] & VARIES else 0))
