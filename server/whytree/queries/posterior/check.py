"""A checked `posterior`."""

from dataclasses import dataclass, field
from typing import Any

from whytree.dsl.language import Scope
from whytree.model.lookup import Lookup, check_query
from whytree.model.network import Network
from whytree.model.query import Query, names_of
from whytree.model.question import Question
from whytree.queries.options import read_options


@dataclass(frozen=True)
class Posterior(Query):
    targets: tuple[int, ...] = ()
    """In the order asked."""
    packed: bool = field(default=False, compare=False)

    def concerns(self) -> tuple[int, ...]:
        return self.targets

    def subject(self) -> str:
        return "*" if self.targets == _everything(self) else names_of(self.network, self.targets)


def plain(network: Network, targets: tuple[int, ...], **fields: Any) -> Posterior:
    return Posterior(
        network, **fields, targets=targets or (*range(len(network.variables)),), packed=not targets
    )


def check(question: Question, scope: Scope) -> Posterior:
    read_options(question.items("with"), question.keyword, (), scope.reporter)
    query = check_query(question, lookup := Lookup(scope.network, scope.reporter))
    named = tuple(dict.fromkeys(lookup.variables(question.variables)))
    targets = named or _everything(query)
    # Without names, nobody could tell which were left out.
    packed = question.packed and bool(named or len(targets) == len(query.network.variables))
    return Posterior(**vars(query), targets=targets, packed=packed)


def _everything(query: Query) -> tuple[int, ...]:
    """What `*` stands for. A decision that is not made has no probabilities to show."""
    variables = tuple(range(len(query.network.variables)))
    if not query.network.decisions:
        return variables
    made = {one.variable for group in (query.findings, query.interventions, query.changes) for one in group}
    unmade = set(query.network.decisions) - made
    return tuple(index for index in variables if index not in unmade) or variables
