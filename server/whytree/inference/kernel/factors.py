"""The leaves of a plan: filling each with its table and findings, and reading the gradient that reaches it.

The gradient of a factor is the network with that table and its findings taken out. Summed over the parents,
it is the probability of the other findings with the variable forced; weighed by the table, with it seen.
"""

from whytree.inference.kernel.dialect import Ints, Reals, inline, native, new_reals, vectorised
from whytree.inference.kernel.graph import Graph
from whytree.inference.kernel.layout import Layout
from whytree.inference.kernel.placement import LANES
from whytree.inference.kernel.scenario import FAMILY, STATES
from whytree.inference.kernel.semiring import as_plain, encoded, one, plus, times, zero
from whytree.inference.kernel.workspace import Workspace


class Factors:
    """Arrays that differ from lane to lane have the lane as their last axis."""

    layout: Layout
    graph: Graph
    lanes: int
    layer: Ints
    fixed: Ints
    tilt: Reals
    """A likelihood on top of the findings, from `layout.first_state`."""
    cut: Ints
    """For each factor, whether its table is dropped: with a tilt to one state, that forces the state."""
    floor: Reals
    """For each factor, a lower bound on its positive weights times those of its table."""
    forced: Reals
    """p(findings other than X's | do X=x), from `layout.first_state`."""
    seen: Reals
    """p(X=x, findings other than X's)."""
    slopes: Reals
    """∂ p(findings) / ∂ each entry of the table, from `layout.first_entry`."""
    _read_at: Ints
    """Where the first row lay when each factor was last read; -1 if its slopes are clear."""
    _cleared_to: float
    _values: Reals
    _with_table: Reals
    _without_table: Reals
    """An entry of the factor at hand is its table's times the first of these, plus the second."""
    _first: int
    _count: int
    """The states that are left of its own variable."""
    _start: int
    _stop: int
    """The rows at hand, as places in `layout.rows`."""
    _work: Workspace

    def __init__(self, layout: Layout, graph: Graph, work: Workspace, lanes: int, values: Reals) -> None:
        self.layout, self.graph, self.lanes, self._values = layout, graph, lanes, values
        self._work = work
        self.layer, self.floor = work.ints(lanes, 0), work.reals(layout.factors, 1.0)
        self.fixed = work.more_ints(layout.fixed, graph.size)
        self._read_at, self._cleared_to = work.ints(layout.factors, -1), 1.0
        states, entries = layout.first_state[layout.factors], layout.first_entry[layout.factors]
        self.tilt, self.cut = work.reals(states * lanes, 1.0), work.ints(layout.factors * lanes, 0)
        self.forced, self.seen = work.reals(states * lanes, 0.0), work.reals(states * lanes, 0.0)
        self.slopes = new_reals(entries * lanes)
        self._with_table = work.reals(graph.most_states * lanes, 0.0)
        self._without_table = work.reals(graph.most_states * lanes, 0.0)

    @inline
    def likelihood(self, factor: int, state: int, lane: int) -> float:
        tilt = self.tilt[(self.layout.first_state[factor] + state) * self.lanes + lane]
        return tilt * self.layout.scenario.likelihood(self.layout.node[factor], state, self.layer[lane])

    @vectorised
    def load(self, factor: int, to: int, lanes: int, logs: bool) -> float:
        """On all lanes, or only the last. Returns its floor."""
        self.floor[factor] = self._weigh(factor, lanes, logs) * self.graph.floor[self.layout.node[factor]]
        self._stop = self.layout.first_row[factor]
        while self._next_rows(factor, lanes):
            if logs:
                self._fill(factor, to, lanes, True)
            elif lanes == LANES:
                self._fill(factor, to, LANES, False)
            else:
                self._fill(factor, to, 1, False)
        return self.floor[factor]

    @native
    def clear(self, factor: int, logs: bool) -> None:
        lanes, nothing = self.lanes, zero(logs)
        for at in range(self.layout.first_state[factor] * lanes, self.layout.first_state[factor + 1] * lanes):
            self.forced[at] = self.seen[at] = nothing
        if self._cleared_to != nothing:
            self._cleared_to = nothing
            for at in range(len(self.slopes)):
                self.slopes[at] = nothing
        for row in range(self.rows_read(factor)):
            start = (self.layout.first_entry[factor] + self.row_read(factor, row)) * lanes
            for at in range(start, start + self.layout.states[factor] * lanes):
                self.slopes[at] = nothing
        self._read_at[factor] = -1

    @inline
    def rows_read(self, factor: int) -> int:
        """The rows of its table that may have slopes. Findings rule the others out."""
        if self._read_at[factor] < 0:
            return 0
        if self.layout.slices > 1:
            return self.graph.table_size(self.layout.node[factor]) // self.layout.states[factor]
        return self.layout.row_count(factor)

    @inline
    def row_read(self, factor: int, row: int) -> int:
        """The first entry of one of them."""
        if self.layout.slices > 1:
            return row * self.layout.states[factor]
        return self._read_at[factor] + self.layout.rows[self.layout.first_row[factor] + row]

    @vectorised
    def read(self, factor: int, gradient: int, logs: bool) -> None:
        """Adds to the readings, so that slices sum."""
        if self.layout.role[factor] & FAMILY:
            self._weigh(factor, self.lanes, logs)
            self._read_at[factor] = self._first_row(factor)
        self._own_states(factor)
        self._stop = self.layout.first_row[factor]
        while self._next_rows(factor, self.lanes):
            if logs:
                self._read(factor, gradient, self.lanes, True)
            elif self.lanes == LANES:
                self._read(factor, gradient, LANES, False)
            else:
                self._read(factor, gradient, 1, False)

    @vectorised
    def add_counts(self, scale: Reals, logs: bool, counts: Reals) -> None:
        """To each entry of the graph's tables: its slopes, scaled lane by lane, times the entry."""
        for factor in range(self.layout.factors):
            if self.lanes == LANES and not logs:
                self._add_counts(factor, scale, counts, LANES, False)
            else:
                self._add_counts(factor, scale, counts, self.lanes, logs)

    @inline
    def _add_counts(self, factor: int, scale: Reals, counts: Reals, lanes: int, logs: bool) -> None:
        start, first = self.graph.first_entry[self.layout.node[factor]], self.layout.first_entry[factor]
        for row in range(self.rows_read(factor)):
            begin = self.row_read(factor, row)
            for entry in range(begin, begin + self.layout.states[factor]):
                total, at = zero(logs), (first + entry) * lanes
                for lane in range(lanes):
                    total = plus(logs, total, times(logs, self.slopes[at + lane], scale[lane]))
                total = times(logs, total, encoded(logs, self.graph.entries[start + entry]))
                counts[start + entry] += as_plain(logs, total)

    @native
    def _next_rows(self, factor: int, lanes: int) -> bool:
        """False if none is left. A large table is taken in parts, between which a query can stop."""
        left = self.layout.first_row[factor + 1] - self._stop
        if not left:
            return False
        rows = int(min(1.0 * left, 1 + self._work.tuning.poll_work / (16 * self._count)))
        self._start, self._stop = self._stop, self._stop + rows
        self._work.spend(30 + rows * self._count * lanes)
        return True

    @native
    def _weigh(self, factor: int, lanes: int, logs: bool) -> float:
        """For the last so many lanes."""
        floor, skipped, node = 1.0, self.lanes - lanes, self.layout.node[factor]
        self._own_states(factor)
        known: bool = self.layout.scenario.first_finding[node] >= 0
        for lane in range(skipped, self.lanes):
            dropped: bool = (
                self.layer[lane] < self.layout.since[factor] or self.cut[factor * self.lanes + lane] > 0
            )
            for state in range(self._first, self._first + self._count):
                weight = self.tilt[(self.layout.first_state[factor] + state) * self.lanes + lane]
                if known:
                    weight *= self.layout.scenario.likelihood(node, state, self.layer[lane])
                floor, at = min(floor, weight if weight > 0 else 1.0), state * lanes + lane - skipped
                weight, nothing = encoded(logs, weight), zero(logs)
                self._with_table[at] = nothing if dropped else weight
                self._without_table[at] = weight if dropped else nothing
        return floor

    @inline
    def _own_states(self, factor: int) -> None:
        fixed = self.fixed[self.layout.node[factor]]
        self._first, self._count = max(fixed, 0), 1 if fixed >= 0 else self.layout.states[factor]

    @inline
    def _first_row(self, factor: int) -> int:
        """Where the fixed parents' states put the first row that is left of the table."""
        node, start = self.layout.node[factor], 0
        for edge in range(self.graph.parents.first[node], self.graph.parents.first[node + 1]):
            parent = self.graph.parents.ends[edge]
            start = start * self.graph.states[parent] + max(self.fixed[parent], 0)
        return start * self.layout.states[factor]

    @inline
    def _fill(self, factor: int, to: int, lanes: int, logs: bool) -> None:
        table = self.graph.first_entry[self.layout.node[factor]] + self._first_row(factor)
        first, stop = self._first, self._first + self._count
        first_row, rows = self._start, self._stop - self._start
        width = self._count if self.layout.has_axis[factor] else 1
        to += (first_row - self.layout.first_row[factor]) * width * lanes
        if self.layout.has_axis[factor] or stop == first + 1:
            for state in range(first, stop):
                self._fill_state(
                    table + state, first_row, rows, to + (state - first) * lanes, state, lanes, logs
                )
            return
        for lane in range(lanes):
            unseen: bool = True
            for state in range(first, stop):
                unseen = unseen and self._with_table[state * lanes + lane] == one(logs)
            for row in range(rows):
                self._values[to + row * lanes + lane] = one(logs) if unseen else zero(logs)
            for state in range(first, first if unseen else stop):
                at = state * lanes + lane
                for row in range(
                    rows if max(self._with_table[at], self._without_table[at]) > zero(logs) else 0
                ):
                    entry = encoded(
                        logs, self.graph.entries[table + self.layout.rows[first_row + row] + state]
                    )
                    place = to + row * lanes + lane
                    self._values[place] = plus(logs, self._values[place], self._weighed(entry, at, logs))

    @inline
    def _fill_state(
        self, table: int, first_row: int, rows: int, to: int, state: int, lanes: int, logs: bool
    ) -> None:
        """The weights are taken into locals, or each store would have them read again."""
        at, step, stride = state * lanes, 1 if lanes == LANES else 0, self._count * lanes
        a0, a1 = self._with_table[at], self._with_table[at + step]
        a2, a3 = self._with_table[at + 2 * step], self._with_table[at + 3 * step]
        b0, b1 = self._without_table[at], self._without_table[at + step]
        b2, b3 = self._without_table[at + 2 * step], self._without_table[at + 3 * step]
        for row in range(first_row, first_row + rows):
            entry = encoded(logs, self.graph.entries[table + self.layout.rows[row]])
            self._values[to] = plus(logs, times(logs, entry, a0), b0)
            if lanes == LANES:
                self._values[to + 1] = plus(logs, times(logs, entry, a1), b1)
                self._values[to + 2] = plus(logs, times(logs, entry, a2), b2)
                self._values[to + 3] = plus(logs, times(logs, entry, a3), b3)
            to += stride

    @inline
    def _weighed(self, entry: float, at: int, logs: bool) -> float:
        return plus(logs, times(logs, entry, self._with_table[at]), self._without_table[at])

    @inline
    def _read(self, factor: int, gradient: int, lanes: int, logs: bool) -> None:
        offset, table = self._first_row(factor), self.graph.first_entry[self.layout.node[factor]]
        own = lanes * self.layout.has_axis[factor]
        row_stride = own * self._count if own else lanes
        for state in range(self._first, self._first + self._count):
            start = gradient + own * state + (self._start - self.layout.first_row[factor]) * row_stride
            if self.layout.role[factor] & STATES:
                self._sum_rows(factor, state, table + offset + state, start, row_stride, lanes, logs)
            if self.layout.role[factor] & FAMILY:
                entry = self.layout.first_entry[factor] + offset + state
                self._add_slopes(state, entry, start, row_stride, lanes, logs)

    @inline
    def _add_slopes(self, state: int, entry: int, at: int, stride: int, lanes: int, logs: bool) -> None:
        first, step = state * lanes, 1 if lanes == LANES else 0
        a0, a1 = self._with_table[first], self._with_table[first + step]
        a2, a3 = self._with_table[first + 2 * step], self._with_table[first + 3 * step]
        for row in range(self._start, self._stop):
            s0, s1 = times(logs, self._values[at], a0), times(logs, self._values[at + step], a1)
            s2, s3 = (
                times(logs, self._values[at + 2 * step], a2),
                times(logs, self._values[at + 3 * step], a3),
            )
            _add_lanes(self.slopes, (entry + self.layout.rows[row]) * lanes, s0, s1, s2, s3, lanes, logs)
            at += stride

    @inline
    def _sum_rows(
        self, factor: int, state: int, table: int, at: int, stride: int, lanes: int, logs: bool
    ) -> None:
        f0 = f1 = f2 = f3 = s0 = s1 = s2 = s3 = zero(logs)
        for row in range(self._start, self._stop):
            entry = encoded(logs, self.graph.entries[table + self.layout.rows[row]])
            f0, s0 = plus(logs, f0, self._values[at]), plus(logs, s0, times(logs, self._values[at], entry))
            if lanes == LANES:
                v1, v2, v3 = self._values[at + 1], self._values[at + 2], self._values[at + 3]
                f1, f2, f3 = plus(logs, f1, v1), plus(logs, f2, v2), plus(logs, f3, v3)
                s1, s2 = plus(logs, s1, times(logs, v1, entry)), plus(logs, s2, times(logs, v2, entry))
                s3 = plus(logs, s3, times(logs, v3, entry))
            at += stride
        to = (self.layout.first_state[factor] + state) * lanes
        _add_lanes(self.forced, to, f0, f1, f2, f3, lanes, logs)
        _add_lanes(self.seen, to, s0, s1, s2, s3, lanes, logs)


@inline
def _add_lanes(to: Reals, at: int, a: float, b: float, c: float, d: float, lanes: int, logs: bool) -> None:
    """Neighbouring stores, which the compiler makes one. On one lane, only the first counts."""
    own = to[at : at + lanes]
    own[0] = plus(logs, own[0], a)
    if lanes == LANES:
        own[1], own[2], own[3] = plus(logs, own[1], b), plus(logs, own[2], c), plus(logs, own[3], d)
