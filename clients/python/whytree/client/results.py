"""The results of each kind of query, as thin views of the wire's messages."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from whytree.client.answer import Answer
from whytree.client.cases.dicts import Row, rows_of
from whytree.client.embedding import reporting
from whytree.client.parts import (
    EntryEffect,
    Explanation,
    FindingEffect,
    GrownNode,
    Marginals,
    Node,
    Part,
    Rule,
    Rules,
)
from whytree.client.views import View
from whytree.model.errors import ServerError
from whytree.v1.report_pb2 import Report, ReportRequest
from whytree.v1.service_pb2 import QueryResponse, RunResponse
from whytree.wire.pieces import Unwritten, compared, copy_parts, merged
from whytree.wire.schema import LeafReason, keyword_of, leaves_of, method_of

_PART_NAMES: dict[Any, str] = {field.message_type: field.name for field in RunResponse.DESCRIPTOR.fields}


class Ranked(Answer):
    """One method's best explanations, and their `ranking`."""

    @property
    def method(self) -> str:
        """`causal`, `flores`, `mpe` or `bayes_factor`."""
        return method_of(self._whole.start)

    @cached_property
    def explanations(self) -> tuple[Explanation, ...]:
        return tuple(map(Explanation, self._whole.ranking.explanations[:]))


class _Grown(Answer):
    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Breadth first: the node with id n is `nodes[n - 1]`."""
        return tuple(map(Node, self._whole.tree.nodes[:]))

    @cached_property
    def leaves(self) -> dict[int, LeafReason]:
        return leaves_of(self._whole.tree)

    def path(self, node_id: int) -> list[Node]:
        """The nodes from the root down to this one."""
        path = []
        while node_id:
            path.append(self.nodes[node_id - 1])
            node_id = path[-1].parent
        return path[::-1]


class _WrittenWhenRead(Answer):
    """One that was found in this process has `_write` in place of its message, until that is needed."""

    _write: Callable[[], Iterable[QueryResponse]]

    @cached_property
    def _whole(self) -> QueryResponse:  # type: ignore[override]
        whole = merged(self._write())
        self._write = lambda: [whole]  # for a thread that asks meanwhile. The network is let go
        return whole


class Tree(Ranked, _Grown, _WrittenWhenRead):
    """An explanation tree, causal or Flores', with its `outcome`, `ranking`, `empty_tree` and `end`."""

    def __init__(self, whole: QueryResponse | Unwritten) -> None:
        if isinstance(whole, tuple):
            self.nodes, self._write = tuple(map(GrownNode, whole[0])), whole[1]
        else:
            self._whole = whole

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self._whole,)


class DecisionTree(_Grown):
    """The tree that the data alone gives, and its `census`. Each node has a `tally`."""

    @property
    def validation(self) -> Rules:
        return Rules(self._whole.rules)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.validation.rules)

    @property
    def accuracy(self) -> float:
        """Cross-validated."""
        return self._whole.rules.accuracy


class Comparison(Answer):
    """The answers `causal`, `flores`, `mpe` and `bayes_factor`. One that would be over the budget is None."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("causal", "flores", "mpe", "bayes_factor"):
            return super().__getattr__(name)
        vars(self)[name] = answer = (own := compared(self._whole, name)) and answer_of(own)
        return answer

    @property
    def refusals(self) -> dict[str, str]:
        """Why a method gives no answer, by its name."""
        return {field.name: own.refusal for field, own in self._whole.comparison.ListFields() if own.refusal}


class Probability(Answer):
    def __float__(self) -> float:
        return self._whole.outcome.probability


class Sensitivity(Answer):
    """What the probability of its `outcome` hangs on."""

    @property
    def findings(self) -> tuple[FindingEffect, ...]:
        return tuple(self.sensitivity.findings)

    @property
    def conflict(self) -> float:
        return self._whole.sensitivity.conflict

    @property
    def entries(self) -> tuple[EntryEffect, ...]:
        return tuple(self.sensitivity.entries)


class _OnePart(Answer):
    """An answer that shows the fields of its one part as its own."""

    _part: ClassVar[str]

    def __getattr__(self, name: str) -> Any:
        if name in QueryResponse.DESCRIPTOR.fields_by_name[self._part].message_type.fields_by_name:  # type: ignore[union-attr]
            return getattr(super().__getattr__(self._part), name)
        return super().__getattr__(name)


class Tests(_OnePart):
    """What to look at next: its `options`, the `leader` so far, and whether any is `worthwhile`."""

    __test__, _part = False, "tests"  # pytest would collect a class of this name


class Repairs(_OnePart):
    """What to mend first: its `options`, a `plan`, and those that are enough `together`."""

    _part = "repairs"


class Changes(_OnePart):
    """Its `changes`, best first, each with a `variable`, `row`, `at` and `effect`; and its `periods`."""

    _part = "changes"


class Kinds(_OnePart):
    """Its `kinds`, the largest first, each with a `name`, `causes`, a `size` and `typical` findings."""

    _part = "kinds"

    @property
    def row_kinds(self) -> list[str | None]:
        """The name of each row's kind; None if it has none, or is no case."""
        return self.to_columns("rows")["kind"]


Layout = Mapping[str, tuple[Sequence[str], int]]
"""Each variable's states, and where its probabilities begin in a packed posterior."""


class Posterior(_WrittenWhenRead, Mapping[str, dict[str, float]]):
    """Each variable's distribution: `posterior[variable][state]`."""

    __eq__ = Mapping.__eq__

    def __init__(self, whole: QueryResponse | Unwritten, layouts: Mapping[str, Layout] | None = None) -> None:
        """A packed one needs `layouts`, by the digests of networks."""
        if isinstance(whole, tuple):
            (digest, self._packed), self._write = whole
        else:
            self._whole, self._packed = whole, whole.packed_posterior.probabilities
            digest = whole.start.network_digest
        self._layout = layouts[digest] if layouts and self._packed else None

    def __getstate__(self) -> dict[str, Any]:
        state = {"_whole": self._whole, **vars(self), "_packed": [*self._packed]}
        state.pop("_write", None)
        return state

    def __getitem__(self, variable: str) -> dict[str, float]:
        if self._layout is None:
            return self._distributions[variable]
        states, offset = self._layout[variable]
        return dict(zip(states, self._packed[offset : offset + len(states)]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout or self._distributions)

    def __len__(self) -> int:
        return len(self._layout or self._distributions)

    def __repr__(self) -> str:
        return f"Posterior({dict(self)})"

    @cached_property
    def _distributions(self) -> dict[str, dict[str, float]]:
        return Marginals(self._whole.posterior).distributions

    def _named(self) -> QueryResponse:
        if self._layout is None:
            return self._whole
        copy_parts(self._whole, named := QueryResponse())
        named.ClearField("packed_posterior")
        for variable, own in self.items():
            named.posterior.marginals.add(variable=variable, states=own.keys(), probabilities=own.values())
        return named


class CaseResults(list[Row], Answer):
    """The answer to a script's `for each`: a dict for each case, with the columns of `--format csv`."""

    def __init__(self, whole: QueryResponse, responses: list[RunResponse]) -> None:
        self._whole, self._responses = whole, responses
        for response in responses:
            if response.HasField("case_columns"):
                self.columns, self.totals = response.case_columns, reporting().rows_for(response.case_columns)
            elif response.HasField("cases"):
                self.extend(rows_of(self.totals, response.cases))
                self.totals.add(response.cases)

    def report(self, **wanted: Any) -> Report:
        report = Report()
        for response in reporting().with_case_reports(self._responses, ReportRequest(**wanted)):
            report.MergeFrom(response.report)
        return report

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"cases": [*self]}

    def _repr_svg_(self) -> None:
        return None

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(str(self))}</pre>"


_CLASSES: dict[str, type[Answer]] = {
    "causal": Tree,
    "flores": Tree,
    "mpe": Ranked,
    "bayes_factor": Ranked,
    "all": Comparison,
    "probability": Probability,
    "posterior": Posterior,
    "sensitivity": Sensitivity,
    "test": Tests,
    "repair": Repairs,
    "changes": Changes,
    "kinds": Kinds,
    "classify": DecisionTree,
}
"""By kind, or by the method of `explain`. Any other is a plain `Answer`."""


def answer_of(whole: QueryResponse) -> Any:
    if not whole.HasField("end"):
        raise ServerError("the answer broke off before its end")
    keyword = keyword_of(whole.start)
    return _CLASSES.get(method_of(whole.start) if keyword == "explain" else keyword, Answer)(whole)


def fold(parts: Iterable[Part]) -> Answer:
    """The answer that these parts, from its `Start` to its `End`, add up to."""
    messages: list[Any] = [part._message if isinstance(part, View) else part for part in parts]
    responses = [
        RunResponse(**{_PART_NAMES[one.DESCRIPTOR]: one}) for one in messages if hasattr(one, "DESCRIPTOR")
    ]
    whole = QueryResponse()
    for response in responses:
        if not response.HasField("report") or whole.HasField("start"):  # or else it is a fit's
            copy_parts(response, whole)
    answer: Answer = answer_of(whole)
    return CaseResults(whole, responses) if whole.start.cases_path else answer
