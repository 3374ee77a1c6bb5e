"""A short way to a query, for the commonest typed call: one that only names variables and states, exactly.

It reports nothing. Whatever it is not sure of is left to the whole check, which gives the same query.
"""

from collections.abc import Container, Iterable, Mapping
from itertools import starmap
from typing import Any

from whytree.model.costs import merged_costs
from whytree.model.network import Choice, Cost, Network
from whytree.model.query import Evidence, Intervention
from whytree.model.question import Mark

_MOST_STATES = 256
"""A finding holds a weight for each state, so those of larger variables are not made in advance."""
_FIELDS = {"given": "findings", "do": "interventions", "had": "changes"}


class PlainReader:
    """Of one network."""

    def __init__(self, network: Network) -> None:
        sizes = {size for one in network.variables if (size := len(one.states)) <= _MOST_STATES}
        rows = {size: [tuple([float(a == b) for a in range(size)]) for b in range(size)] for size in sizes}
        self._hard = {
            (variable.name, name): Evidence(index, weights, state)
            for index, variable in enumerate(network.variables)
            for state, (name, weights) in enumerate(zip(variable.states, rows.get(len(variable.states), ())))
            if name  # on the wire, a finding that is not one state reads as this
        }.__getitem__
        names = network.variable_names.exact.items()
        self._index = {
            name: index for name, index in names if name not in network.set_names.exact
        }.__getitem__
        self._whole = network.whole_choice.members.__getitem__
        self._marked = {Mark.ROOTS: network.root_choice, Mark.ALL: Choice(star=True)}

    def targets(self, names: Iterable[Any]) -> tuple[int, ...] | None:
        try:
            return tuple(dict.fromkeys(map(self._index, names)))
        except (KeyError, TypeError):
            return None

    def fields(
        self, outcome: Any, clauses: Mapping[str, Any], known: Container[str]
    ) -> dict[str, Any] | None:
        """Those of the query. A clause is None, a dict of states or costs, or a list or `Mark` for `among`.

        `by` is passed on as it is, and options that are numbers as `numbers`, for the kind to judge.
        """
        hard = self._hard
        try:
            fields: dict[str, Any] = {"outcome": tuple(sorted(map(hard, dict.items(outcome))))}
            seen, count = {*outcome}, len(outcome)
            for keyword, value in clauses.items():
                if keyword not in known or keyword in ("with", "for each"):
                    if type(value) not in (int, float) or "with" not in known:
                        return None
                    fields.setdefault("numbers", {})[keyword] = value
                    continue
                if value is None:
                    continue
                if keyword == "by":
                    fields[keyword] = value
                    continue
                if keyword == "among":
                    fields[keyword] = self._choice(value)
                    continue
                if keyword == "costs":
                    fields[keyword] = merged_costs(starmap(self._cost, dict.items(value)))
                    continue
                states: list[Any] = sorted(map(hard, dict.items(value)))
                if keyword != "given":
                    states = [Intervention(one.variable, one.state) for one in states]
                if keyword != "had":
                    # What would have happened is asked of an outcome that was seen.
                    count += len(value.keys() - outcome if keyword == "given" and "had" in known else value)
                    seen.update(value)
                fields[_FIELDS[keyword]] = tuple(states)
        except (KeyError, TypeError):
            return None
        return fields if len(seen) == count else None

    def _choice(self, names: Any) -> Choice:
        if type(names) is not list:
            return self._marked[names]
        return Choice(tuple(map(self._whole, sorted({*map(self._index, names)}))))

    def _cost(self, key: Any, amount: Any) -> Cost:
        if type(amount) not in (int, float) or not 0 <= amount < 1e300:
            raise TypeError
        if isinstance(key, str):
            return Cost(self._index(key), None, amount + 0.0)
        return Cost((repair := self._hard(key)).variable, repair.state, amount + 0.0)
