"""What makes a kind of query: a folder that declares a `Kind`, and holds a module for each stage.

    check.py    check(question, scope) -> query      looks the names up, and reports what is wrong
    answer.py   answer(query, budget) -> responses   writes the wire's messages, as they are found
    report.py   headline, text, records              word an answer; see reporting.py
    cases.py    shape(query), answer(…)              only with the clause `for each`; see batches.py

A check may also have `plain(network, **fields)`, which gives the query of a typed call by the short way of
model/plain.py, or None. If the subject is targets, they come before the fields. An answer may also have
`unwritten`; see responses.py.

A stage is imported when it is first needed, so no query waits for another kind's engine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from whytree.dsl.language import Scope, Syntax
from whytree.model.diagnostics import Diagnostic, Reporter, Span
from whytree.model.question import Question
from whytree.queries.each import CaseFile, check_each


class Spelt(Protocol):
    """What `check` gives. One about a network is a `Query`."""

    def subject(self) -> str: ...

    def clauses(self) -> dict[str, str]: ...


class Asked(NamedTuple):
    """A checked question."""

    kind: "Kind"
    query: Spelt
    span: Span | None = None
    cases: CaseFile | None = None
    """Its `for each`."""
    warnings: Sequence[Diagnostic] = ()
    """For its answer to carry. Those of a script come apart from its answers."""


@dataclass(frozen=True, eq=False, repr=False)
class Kind(Syntax[Asked]):
    """A kind of query."""

    folder: str = field(kw_only=True)
    """The `__name__` of the package that declares it."""

    def stage(self, name: str) -> ModuleType:
        return _module(self.folder, name)

    @cached_property
    def plain(self) -> tuple[Callable[..., Spelt | None], frozenset[str]] | None:
        """What makes its query from the fields of model/plain.py, and the keywords of its clauses."""
        made = getattr(self.stage("check"), "plain", None)
        return made and (made, frozenset([clause.keyword for clause in self.clauses]))

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's workers, which have their own."""
        return resolve_name, (f"{self.folder}:{self.keyword.upper()}",)

    def check(self, question: Question, scope: Scope) -> Asked | None:
        cases = check_each(question, scope) if question.span and not self.reads_data else None
        before, query = scope.reporter.errors, self.stage("check").check(question, scope)
        # Each case may make the decisions for itself.
        if scope.network and scope.network.decisions and not (cases or question.has_cases or self.reads_data):
            query = _decided(query, question, scope.reporter, sound=scope.reporter.errors == before)
        return None if query is None else Asked(self, query, question.span, cases)


def _decided(query: Spelt | None, question: Question, reporter: Reporter, sound: bool) -> Spelt | None:
    # These import NumPy, which the list of kinds does not need.
    from whytree.model.decisions import must_be_set, open_decisions, with_decisions_made
    from whytree.model.query import Query

    if isinstance(query, Query):
        query = with_decisions_made(query)
        if sound and (unset := open_decisions(query)):
            reporter.add(must_be_set(query.network, unset, question.span))
    return query


@cache
def _module(folder: str, name: str) -> ModuleType:
    return import_module(f"{folder}.{name}")
