"""Exact message passing along a plan.

The inward sweep sums the product of all factors. The outward sweep then finds what reaches each factor
from all the others, which is the derivative of that sum (Darwiche, 2003). It sends real messages, as
dividing fails on zeros (Shenoy and Shafer, 1990). From sweep to sweep, only what has changed is redone.
"""

from whytree.inference.kernel.dialect import Ints, Reals, inline, native
from whytree.inference.kernel.factors import Factors
from whytree.inference.kernel.graph import Graph
from whytree.inference.kernel.layout import Layout
from whytree.inference.kernel.placement import Placement
from whytree.inference.kernel.plan import READ, Plan
from whytree.inference.kernel.scenario import LAYERED
from whytree.inference.kernel.semiring import (
    LOG_SUM,
    SUM_PRODUCT,
    as_log,
    as_plain,
    encoded,
    one,
    over,
    plus,
    times,
    zero,
)
from whytree.inference.kernel.tables import Tables
from whytree.inference.kernel.workspace import LOGARITHMS, Workspace


class Propagation:
    """Each lane is one run: a layer of the findings, and some states pinned on top of it."""

    plan: Plan
    layout: Layout
    tables: Tables
    factors: Factors
    lanes: int
    logs: bool
    """Whether all numbers, readings included, are logarithms."""
    mass: Reals
    """For each lane, p(findings)."""
    asked: Ints
    """For each table, whether a factor under it is to be read."""
    pinned: Ints
    """For each factor and lane, a state or -1."""
    _work: Workspace
    _repeated: bool
    _changed: Ints
    """For each table, how many factors under it have changed since it was made."""
    _current: Ints
    """For each table, whether its gradient still holds."""

    def __init__(self, placement: Placement, graph: Graph, work: Workspace, layer: int) -> None:
        """It reads every factor that has such a role, until told otherwise. Reserve its price first."""
        plan = placement.plan
        self.plan, self.layout, self.lanes, self._work = plan, plan.layout, placement.lanes, work
        self.tables, self._repeated = Tables(placement, work), placement.repeated
        self.factors = Factors(plan.layout, graph, work, self.lanes, self.tables.values)
        self.mass, self.asked = work.reals(self.lanes, 0.0), work.ints(plan.tables, 0)
        self._changed, self._current = work.ints(plan.tables, 0), work.ints(plan.tables, 0)
        self.pinned = work.ints(plan.unit * self.lanes, -1)
        for lane in range(self.lanes):
            self.factors.layer[lane] = layer
        for table in range(plan.tables):
            self.asked[table] = plan.role[table] & READ
        self.restart(False)

    @native
    def restart(self, logs: bool) -> None:
        """Forget every table."""
        self.logs = logs
        for table in range(self.plan.tables):
            self._changed[table], self._current[table] = 1 if table < self.plan.unit else 0, 0

    @native
    def set_layer(self, layer: int) -> None:
        """Of all lanes. Only factors that vary may have findings beyond the first layer."""
        for lane in range(self.lanes):
            self.factors.layer[lane] = layer
        for factor in range(self.plan.unit):
            self._changed[factor] |= 1 if self.layout.role[factor] & LAYERED else 0

    @native
    def pin(self, factor: int, lane: int, state: int, cut: int) -> None:
        """See a state of a factor that varies, or with `cut` force it. -1 lets the variable go."""
        at = factor * self.lanes + lane
        if self.pinned[at] != state or self.factors.cut[at] != cut:
            self.pinned[at], self.factors.cut[at] = state, cut
            for other in range(self.layout.states[factor]):
                self.tilt(factor, lane, other, 1.0 if state < 0 or other == state else 0.0)

    @inline
    def tilt(self, factor: int, lane: int, state: int, weight: float) -> None:
        self.factors.tilt[(self.layout.first_state[factor] + state) * self.lanes + lane] = weight
        self.reload(factor)

    @inline
    def reload(self, factor: int) -> None:
        self._changed[factor] = 1

    @native
    def ask_nothing(self) -> None:
        for table in range(self.plan.tables):
            self.asked[table] = 0

    @inline
    def ask(self, table: int) -> None:
        while table >= 0 and not self.asked[table]:
            self.asked[table] = 1
            table = self.plan.above[table]

    @native
    def sweep(self) -> None:
        """Find `mass`, and the readings of the factors asked for."""
        if not self._sum_slices():
            self._work.take(LOGARITHMS)
            self.restart(True)
            self._sum_slices()

    @inline
    def log_mass(self, lane: int) -> float:
        return as_log(self.logs, self.mass[lane])

    @inline
    def forced(self, factor: int, state: int, lane: int) -> float:
        return self.factors.forced[(self.layout.first_state[factor] + state) * self.lanes + lane]

    @inline
    def seen(self, factor: int, state: int, lane: int) -> float:
        return self.factors.seen[(self.layout.first_state[factor] + state) * self.lanes + lane]

    @inline
    def slope(self, factor: int, entry: int, lane: int) -> float:
        return self.factors.slopes[(self.layout.first_entry[factor] + entry) * self.lanes + lane]

    @inline
    def joint(self, factor: int, state: int, lane: int) -> float:
        """p(state, findings)."""
        likelihood = encoded(self.logs, self.factors.likelihood(factor, state, lane))
        return times(self.logs, self.seen(factor, state, lane), likelihood)

    @inline
    def given_findings(self, joint: float, lane: int) -> float:
        return as_plain(self.logs, over(self.logs, joint, self.mass[lane]))

    @inline
    def family_posterior(self, factor: int, entry: int, lane: int) -> float:
        value = self.factors.graph.entries[self.factors.graph.first_entry[self.layout.node[factor]] + entry]
        return self.given_findings(
            times(self.logs, self.slope(factor, entry, lane), encoded(self.logs, value)), lane
        )

    @native
    def _sum_slices(self) -> bool:
        """False if plain numbers might underflow."""
        for lane in range(self.lanes):
            self.mass[lane] = zero(self.logs)
        for factor in range(self.plan.unit):
            if self.asked[factor]:
                self.factors.clear(factor, self.logs)
        for number in range(self.layout.slices):
            if self.layout.slices > 1:
                self._hold(number)
            if not (self._load() and self._inward() and self._outward()):
                return False
            for lane in range(self.lanes if self.plan.top < self.plan.first_maximum else 0):
                total = self.tables.values[self.tables.address[self.plan.top] + lane]
                self.mass[lane] = plus(self.logs, self.mass[lane], total)
        return True

    @native
    def _hold(self, number: int) -> None:
        for place in range(len(self.layout.held)):
            node = self.layout.held[place]
            self.factors.fixed[node] = number % self.layout.graph.states[node]
            number //= self.layout.graph.states[node]
        self.restart(self.logs)

    @native
    def _load(self) -> bool:
        self._fill_with_ones(self.plan.unit)
        for factor in range(self.plan.unit):
            if self._changed[factor]:
                to, lanes = self.tables.address[factor], self.tables.placement.width[factor]
                self.tables.floor[factor] = self.factors.load(factor, to, lanes, self.logs)
                if self.tables.floor[factor] < self._work.tuning.least_plain and not self.logs:
                    return False
        return True

    @native
    def _inward(self) -> bool:
        for table in range(self.plan.unit + 1, self.plan.first_maximum):
            left, right = self.plan.left[table], self.plan.right[table]
            self._changed[table] = self._changed[left] + self._changed[right]
            if self._changed[table] and not self._multiply(table, left, right, table):
                return False
        changes = self._changed[self.plan.top]
        for table in range(self.plan.tables):
            if self._changed[table] < changes or not self._repeated:
                self._current[table] = 0
            self._changed[table] = 0
        return True

    @native
    def _outward(self) -> bool:
        gradient = self.plan.tables
        self._fill_with_ones(gradient + self.plan.top)
        for table in range(self.plan.tables - 1, self.plan.unit, -1):
            for side in range(2 if self.asked[table] else 0):
                own = self.plan.right[table] if side else self.plan.left[table]
                other = self.plan.left[table] if side else self.plan.right[table]
                if self.asked[own] and not self._current[own]:
                    if not self._multiply(gradient + own, gradient + table, other, table):
                        return False
                    self._current[own] = 1
        for factor in range(self.plan.unit):
            if self.asked[factor]:
                if not (self.logs or self._safe_to_read(factor)):
                    return False
                self.factors.read(factor, self.tables.address[gradient + factor], self.logs)
        return True

    @native
    def _safe_to_read(self, factor: int) -> bool:
        """Readings take in entries that a finding has struck from the factor, so its own floor won't do."""
        slot, floor = self.plan.tables + factor, self.factors.floor[factor]
        if self.tables.floor[slot] * floor < self._work.tuning.least_plain:
            self.tables.tighten(slot)
        return self.tables.floor[slot] * floor >= self._work.tuning.least_plain

    @native
    def _multiply(self, result: int, a: int, b: int, step: int) -> bool:
        if not self.logs:
            self.tables.floor[result] = self.tables.product_floor(a, b)
            if self.tables.floor[result] == 0:
                return False
        self.tables.multiply(LOG_SUM if self.logs else SUM_PRODUCT, result, a, b, self.plan.products[step])
        return True

    @inline
    def _fill_with_ones(self, slot: int) -> None:
        self.tables.floor[slot] = 1.0
        for lane in range(self.lanes):
            self.tables.values[self.tables.address[slot] + lane] = one(self.logs)
