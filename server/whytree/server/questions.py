"""Typed requests, from the wire to the `Question` that a script would give."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from google.protobuf.message import Message

from whytree.dsl.language import Scope
from whytree.model.diagnostics import Word
from whytree.model.draft import CostDraft
from whytree.model.errors import InvalidInput
from whytree.model.names import listed, quote
from whytree.model.network import Network
from whytree.model.plain import PlainReader
from whytree.model.question import ForEach, Mark, Pair, Question, Selection, Statement
from whytree.queries.catalogue import KINDS, LANGUAGE
from whytree.queries.kind import Asked, Kind, Spelt
from whytree.v1 import question_pb2 as wire
from whytree.v1 import service_pb2
from whytree.wire.dialects import read_dialect
from whytree.wire.refusals import invalid_request
from whytree.wire.schema import enum_word

_KINDS = {
    number: kind
    for name, number in wire.QueryKind.items()
    for kind in KINDS
    if name == f"QUERY_KIND_{kind.keyword.upper()}" and (kind.needs_network or kind.reads_data)
}
_CLAUSES = {clause.field: clause for clause in LANGUAGE.clauses.values()}
_PLAIN_FIELDS = {"outcome": "", "findings": "given", "interventions": "do", "changes": "had"}
_ENVELOPE = {"network", "kind", "buffered", "report"}


def checked(question: Question, scope: Scope) -> Asked:
    if (asked := LANGUAGE.check(question, scope)) is None:
        raise InvalidInput(scope.reporter.diagnostics)
    return asked._replace(warnings=scope.reporter.diagnostics)


def plain_query(kind: Kind, network: Network, subject: Any, clauses: Mapping[str, Any]) -> Spelt | None:
    """None leaves it to the whole check.

    The subject is an outcome, or the names of targets. If there are no names, all are wanted, and packed.
    """
    if (plain := kind.plain) is None or network.decisions:
        return None
    reader = network.derived.get(PlainReader) or network.derived.setdefault(PlainReader, PlainReader(network))
    if kind.subject == "targets":
        fields, targets = reader.fields({}, clauses, plain[1]), reader.targets(subject)
        return plain[0](network, targets, **fields) if fields and targets is not None else None
    fields = reader.fields(subject, clauses, plain[1])
    return plain[0](network, **fields) if fields and subject else None


def read_plain(request: service_pb2.QueryRequest, network: Network) -> Asked | None:
    """The same for a request."""
    if (kind := _KINDS.get(request.kind)) is None:
        return None
    if kind.subject == "targets" and (request.outcome or request.packed == bool(request.variables)):
        return None
    clauses: dict[str, Any] = {}
    for field, value in request.ListFields():
        if (keyword := _PLAIN_FIELDS.get(name := field.name)) is not None:
            clauses[keyword] = states = {one.variable: one.state for one in value[:]}
            if len(states) < len(value):
                return None
        elif name == "among" and len(value.ListFields()) == 1 and not value.states:
            clauses[name] = Mark.ROOTS if value.roots else Mark.ALL if value.all else value.variables[:]
        elif name == "method":
            clauses["by"] = enum_word(field, value)
        elif name == "options":
            clauses |= {option.name: own for option, own in value.ListFields()}
        elif name in ("variables", "packed") and kind.subject == "targets":
            clauses[""] = request.variables[:]
        elif name not in _ENVELOPE:
            return None
    query = plain_query(kind, network, clauses.pop("", None), clauses)
    return Asked(kind, query) if query else None


def read_query(request: service_pb2.QueryRequest, stateless: bool = False) -> Question:
    """With `stateless`, a part of the outcome may name only its variable."""
    if (kind := _KINDS.get(request.kind)) is None:
        raise invalid_request(f"`kind` must be {listed((kind.keyword for kind in _KINDS.values()), 'or')}")
    stateless = stateless or kind.subject == "outcome_or_all"
    outcome, variables = _statements(request.outcome[:], stateless), _words(request.variables[:])
    if kind.subject == "targets" and outcome:
        raise InvalidInput.of(
            "invalid-request", f"a {kind.keyword} has no `outcome`", "what is known goes in `findings`"
        )
    if kind.subject != "targets" and variables:
        raise invalid_request(f"`variables` applies to posterior, not to {kind.keyword}")
    if kind.subject == "outcome" and not outcome:
        raise InvalidInput.of("no-outcome", f"{kind.keyword} needs an outcome")
    clauses = _clauses(request)
    if request.HasField("cases"):
        if not kind.reads_data:
            raise invalid_request(f"`cases` applies to kinds; for {kind.keyword}, call QueryCases")
        read = tuple(Pair(Word(one.column), Word(one.variable)) for one in request.mappings if one.variable)
        kept = _words(one.column for one in request.mappings if not one.variable)
        clauses["for each"] = (ForEach(Word(request.cases.path), read, kept, read_dialect(request.dialect)),)
    return Question(
        kind.keyword, outcome, variables, clauses=clauses, packed=request.packed, has_cases=stateless
    )


def read_classify(request: service_pb2.ClassifyRequest) -> Question:
    if not request.HasField("data"):
        raise invalid_request("the request needs `data`")
    target, path, dialect = Word(request.target), Word(request.data.path), read_dialect(request.dialect)
    return Question("classify", (), (target,), path, _clauses(request), dialect=dialect)


def describe_language() -> service_pb2.DescribeLanguageResponse:
    response = service_pb2.DescribeLanguageResponse()
    for kind in KINDS:
        own = response.queries.add(keyword=kind.keyword, help=kind.help, subject=kind.subject)
        for clause in kind.clauses:
            own.clauses.add(
                keyword=clause.keyword, help=clause.help, form=clause.form, choices=clause.choices
            )
        for option in kind.options:
            own.options.add(name=option.name, help=option.help, choices=option.choices)
    return response


def _clauses(request: Message) -> dict[str, tuple[Any, ...]]:
    return {
        clause.keyword: _FORMS[clause.form](value if field.enum_type is None else [enum_word(field, value)])
        for field, value in request.ListFields()
        if (clause := _CLAUSES.get(field.name))
    }


def _words(names: Iterable[str]) -> tuple[Word, ...]:
    return tuple([Word(name) for name in names])


def _assignments(pairs: Iterable[wire.Assignment]) -> tuple[Pair, ...]:
    return tuple([Pair(Word(one.variable), Word(one.state)) for one in pairs])


def read_costs(costs: Iterable[wire.Cost]) -> tuple[CostDraft, ...]:
    return tuple(CostDraft(Word(c.variable), Word(c.state) if c.state else None, c.amount) for c in costs)


def _selection(chosen: wire.Selection | Iterable[str]) -> tuple[Selection]:
    if isinstance(chosen, wire.Selection):
        return (
            Selection(_words(chosen.variables[:]), chosen.roots, chosen.all, _assignments(chosen.states)),
        )
    return (Selection(_words(chosen)),)


def _statements(findings: Iterable[wire.Finding], stateless: bool = False) -> tuple[Statement, ...]:
    statements = []
    for finding in findings:
        variable = Word(finding.variable)
        match finding.WhichOneof("seen"):
            case "state":
                statements.append(Statement(variable, (Word(finding.state),)))
            case "any_of":
                statements.append(Statement(variable, _words(finding.any_of.states)))
            case "none_of":
                statements.append(Statement(variable, _words(finding.none_of.states), negated=True))
            case "likelihood":
                weights = dict(sorted(finding.likelihood.weights.items()))
                statements.append(Statement(variable, _words(weights), weights=tuple(weights.values())))
            case _ if stateless:
                statements.append(Statement(variable, (), negated=True))
            case _:
                raise invalid_request(f"the finding on {quote(variable.text)} names no state")
    return tuple(statements)


def _options(options: Message) -> tuple[Pair, ...]:
    """As text, which is how a script gives them, so that one check serves both."""
    return tuple(
        Pair(Word(field.name), Word(enum_word(field, value) if field.enum_type else str(value)))
        for field, value in options.ListFields()
    )


_FORMS: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "statements": _statements,
    "assignments": _assignments,
    "selection": _selection,
    "prices": read_costs,
    "names": _words,
    "heading": lambda name: _words([name]),
    "groups": _statements,
    "options": _options,
}
"""By the grammar's rule that a clause has in a script, how to read its field."""
