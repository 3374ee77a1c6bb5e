"""From the values that Python callers pass to a typed query."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, TypedDict, get_args

from whytree.model.names import listed
from whytree.model.question import Mark
from whytree.v1 import question_pb2 as wire
from whytree.v1.service_pb2 import ClassifyRequest, QueryRequest

Name = str | int | float
"""A variable or state. A number or a bool means the name that it prints as, never an index."""


class Not:
    """A finding that rules states out: `{"Age": Not("young")}`."""

    def __init__(self, *states: Name | Iterable[Name]) -> None:
        self.states = tuple(name for group in states for name in names_of(group))

    def __repr__(self) -> str:
        return f"Not({', '.join(map(repr, self.states))})"


ROOTS = Mark.ROOTS
"""In `among` and `ignoring`: every variable without parents."""
ALL = Mark.ALL
"""Likewise, every variable but the gates."""

Finding = Name | Iterable[Name] | Not | Mapping[str, float]
"""A state; a list or set of possible states; `Not(states)`; or a likelihood for each state."""
Findings = Mapping[str, Finding]
Interventions = Mapping[str, Name]
Costs = Mapping[Any, float]
"""For a variable, the price of testing it; for a pair of a variable and a state, that of the repair."""
Method = Literal["causal", "flores", "mpe", "bayes_factor", "all"]
Selection = Name | Mark | Iterable[Name | Mark | tuple[str, object]] | Mapping[str, object]
"""Variables, named sets, `ROOTS`, `ALL`, and single states as in `Members`."""


class Clauses(TypedDict, total=False):
    """The keywords of `explain`. One that is None is left out."""

    given: Findings | None
    do: Interventions | None
    among: Selection | None
    ignoring: Selection | None
    alpha: float | None
    beta: float | None
    depth: int | None
    top: int | None
    findings: Literal["auto", "context", "clues"] | None
    size: int | None
    minimal: bool | None
    samples: int | None
    seed: int | None
    experience: float | None
    timeout: float | None


class PricedClauses(TypedDict, total=False):
    """The keywords of `test` and `repair`."""

    given: Findings | None
    do: Interventions | None
    among: Selection | None
    ignoring: Selection | None
    costs: Costs | None
    top: int | None
    timeout: float | None


_METHODS = {method: wire.Method.Value(f"METHOD_{method.upper()}") for method in get_args(Method)}
_EXPLAIN_KEYWORDS = dict.fromkeys(("by", *Clauses.__annotations__))
_READINGS = {
    reading: wire.FindingsReading.Value(f"FINDINGS_READING_{reading.upper()}")
    for reading in ("auto", "context", "clues")
}


def explain_request(outcome: Findings, clauses: Clauses, by: Method = "causal") -> QueryRequest:
    request = inquiry_request(wire.QUERY_KIND_EXPLAIN, outcome, clauses, _EXPLAIN_KEYWORDS)
    if by != "causal":
        request.method = _chosen("by", by, _METHODS)
    return request


def inquiry_request(
    kind: wire.QueryKind.ValueType, outcome: Findings, clauses: Mapping[str, Any], keywords: Collection[str]
) -> QueryRequest:
    request = new_request(kind, outcome, clauses.get("given"), clauses.get("do"))
    for keyword, value in clauses.items():
        if keyword not in keywords:
            raise TypeError(f"unexpected keyword {keyword!r}; choose from {', '.join(keywords)}")
        if value is None or keyword in ("given", "do", "timeout"):
            continue
        if keyword in ("among", "ignoring"):
            _select(value, getattr(request, keyword))
        elif keyword == "costs":
            _add_costs(value, request.costs.add)
        elif keyword == "findings":
            request.options.findings = _chosen(keyword, value, _READINGS, "; did you mean given=?")
        else:
            set_option(request, keyword, value)
    return request


def posterior_request(
    variables: Sequence[Name | Iterable[Name]],
    given: Findings | None,
    do: Interventions | None,
    had: Interventions | None,
) -> QueryRequest:
    request = new_request(wire.QUERY_KIND_POSTERIOR, None, given, do, had)
    if variables:
        request.variables.extend([name for group in variables for name in names_of(group)])
        if not request.variables:
            raise ValueError("the list of variables is empty; leave it out to ask for all")
    else:
        request.packed = True
    return request


def classify_request(
    target: Name, by: str, among: object, ignoring: object, **options: object
) -> ClassifyRequest:
    method = _chosen("by", by, {"gain": wire.METHOD_GAIN, "gini": wire.METHOD_GINI})
    request = ClassifyRequest(target=name_of(target), method=method, ignoring=names_of(ignoring))
    if among is not None:
        request.among.extend(names_of(among))
        if not request.among:
            raise ValueError("`among` is empty; leave it out to use every column")
    for name, value in options.items():
        if value is not None:
            set_option(request, name, value)
    return request


def set_option(request: QueryRequest | ClassifyRequest, name: str, value: object) -> None:
    try:
        setattr(request.options, name, value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} cannot be {value!r}: {error}") from None


def _chosen(keyword: str, value: object, choices: Mapping[str, Any], hint: str = "") -> Any:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{keyword} must be {listed(map(repr, choices), 'or')}, not {value!r}{hint}")
    return choices[value]


def new_request(
    kind: wire.QueryKind.ValueType,
    outcome: Findings | None,
    given: Findings | None,
    do: Interventions | None,
    had: Interventions | None = None,
) -> QueryRequest:
    request = QueryRequest(kind=kind)
    if outcome is not None:
        add_findings("the outcome", outcome, request.outcome.add)
    if given is not None:
        add_findings("given", given, request.findings.add)
    if do is not None:
        _add_assignments("do", do, request.interventions.add)
    if had is not None:
        _add_assignments("had", had, request.changes.add)
    return request


def name_of(value: object) -> str:
    if isinstance(value, str):
        return value
    # A missing value must not pass for a state that happens to be called None or NaN.
    if value is None or value != value or isinstance(value, Iterable | Not):
        raise TypeError(f"{value!r} is not the name of a variable or state; leave out what is unknown")
    return str(value)


def names_of(value: object) -> list[str]:
    return [name_of(one) for one in _each(value)]


Members = Iterable[str | tuple[str, object]] | Mapping[str, object]
"""Variables, and pairs of a variable and a state or several. A mapping stands for its pairs."""


def members_of(members: Members) -> tuple[list[str], list[wire.Assignment]]:
    """The whole variables, and the single states of the others."""
    given = [*(members.items() if isinstance(members, Mapping) else _each(members))]
    whole = [name_of(one) for one in given if not isinstance(one, tuple)]
    pairs = [
        (name_of(one[0]), state) for one in given if isinstance(one, tuple) for state in names_of(one[1])
    ]
    return whole, [wire.Assignment(variable=name, state=state) for name, state in pairs if name not in whole]


def _each(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _items(what: str, mapping: Findings) -> Iterable[tuple[str, Finding]]:
    if not hasattr(mapping, "items"):
        raise TypeError(f"{what} must map variables to states, like {{'BP': 'LOW'}}, not be {mapping!r}")
    return mapping.items()


def add_findings(what: str, findings: Findings, add: Callable[[], wire.Finding]) -> None:
    for variable, seen in _items(what, findings):
        finding = add()
        finding.variable = variable if isinstance(variable, str) else name_of(variable)
        if isinstance(seen, str):
            finding.state = seen
        elif isinstance(seen, Not):
            finding.none_of.CopyFrom(wire.States(states=seen.states))
        elif hasattr(seen, "items"):
            weights = {name_of(state): weight for state, weight in seen.items()}
            finding.likelihood.CopyFrom(wire.Likelihood(weights=weights))
        else:
            finding.any_of.CopyFrom(wire.States(states=names_of(seen)))


def _add_assignments(what: str, states: Interventions, add: Callable[..., wire.Assignment]) -> None:
    for variable, state in _items(what, states):
        add(variable=name_of(variable), state=name_of(state))


def _add_costs(costs: Costs, add: Callable[..., wire.Cost]) -> None:
    if not hasattr(costs, "items"):
        raise TypeError(f"costs must be a mapping, like {{'Probe': 1, ('Disk', 'new'): 30}}, not {costs!r}")
    for key, price in costs.items():
        variable, *state = map(name_of, key if isinstance(key, tuple) else [key])
        if len(state) > 1 or not isinstance(price, Real):
            raise TypeError(
                f"a cost is a number, for a variable or a (variable, state), not {key!r}: {price!r}"
            )
        add(variable=variable, state="".join(state), amount=float(price))


def _select(chosen: object, selection: wire.Selection) -> None:
    if type(chosen) is list and {*map(type, chosen)} == {str}:
        selection.variables.extend(chosen)  # the commonest, at a tenth of the cost
        return
    members: list[Any] = [*(chosen.items() if isinstance(chosen, Mapping) else _each(chosen))]
    whole, states = members_of([one for one in members if not isinstance(one, Mark)])
    selection.variables.extend(whole)
    selection.states.extend(states)
    selection.roots, selection.all = ROOTS in members, ALL in members
