"""A network that the service holds, and the questions that can be put to it."""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, cast, overload

from whytree.client.answer import Answer
from whytree.client.attachments import Attachments
from whytree.client.definitions import read_members
from whytree.client.dialects import HowRead, dialect_of
from whytree.client.logs import Declaration, Groups, ask_with_data, changes_request
from whytree.client.parts import Fit, Part, stream_parts
from whytree.client.questions import (
    Clauses,
    Findings,
    Interventions,
    Method,
    Name,
    PricedClauses,
    Selection,
    explain_request,
    inquiry_request,
    names_of,
    new_request,
    posterior_request,
    set_option,
)
from whytree.client.results import (
    Changes,
    Comparison,
    Kinds,
    Layout,
    Posterior,
    Ranked,
    Repairs,
    Sensitivity,
    Tests,
    Tree,
    answer_of,
)
from whytree.client.session import Session
from whytree.model.diagnostics import Diagnostic
from whytree.model.names import quote
from whytree.v1 import service_pb2 as wire
from whytree.v1.answer_pb2 import Start
from whytree.v1.network_pb2 import NetworkRef, NetworkUpdate
from whytree.v1.question_pb2 import (
    QUERY_KIND_KINDS,
    QUERY_KIND_PROBABILITY,
    QUERY_KIND_REPAIR,
    QUERY_KIND_SENSITIVITY,
    QUERY_KIND_TEST,
)
from whytree.v1.report_pb2 import Figure, Report
from whytree.wire.call import Call
from whytree.wire.diagnostic_messages import read_diagnostics
from whytree.wire.pieces import Unwritten

if TYPE_CHECKING:
    from whytree.client.cases.each import ForEach
    from whytree.client.pictures.picture import Picture

Description = wire.CompileNetworkResponse | wire.DescribeNetworkResponse


class NetworkSummary(NamedTuple):
    name: str
    digest: str
    variable_count: int


class Variable(NamedTuple):
    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    gate: bool
    label: str = ""


class Network:
    """Made by a `Client`. If the service forgets it, it is sent again unasked."""

    name: str
    digest: str
    variables: dict[str, Variable]
    """By name, in declared order."""
    sets: dict[str, tuple[str | tuple[str, str], ...]]
    """Each named set's whole variables, then its pairs of a variable and a state."""
    warnings: tuple[Diagnostic, ...]
    fit: Fit | None
    """How its tables came from data, if they did so when it was sent."""

    def __init__(
        self,
        session: Session,
        send: Callable[[], Description],
        declared: Callable[[], Declaration] | None = None,
    ) -> None:
        self._session, self._send = session, send
        self._declared = declared or (lambda: Declaration(wire.CompileNetworkRequest(), Attachments()))
        self._layouts: dict[str, Layout] = {}
        self.resend()

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {len(self.variables)} variables, {self.digest[:12]}>"

    def picture(self, answer: Answer | None = None, unfold: bool = False) -> "Picture":
        """With an answer marked on it. Of a large network, only the part that matters, unless `unfold`."""
        from whytree.client.pictures.picture import Picture

        if answer is None:
            return Picture([self.figure(Start(), Report(), unfold)])
        if answer.start.network_digest != self.digest:
            raise ValueError(f"that answer is of another network, {quote(answer.start.network_name)}")
        return Picture(
            [self.figure(answer.start._message, answer.report(figures=True, unfold=unfold), unfold)]
        )

    def figure(self, start: Start, report: Report, unfold: bool) -> Figure:
        """`picture`, from the wire's own messages."""
        from whytree.client.pictures.networks import network_figure

        parents = {name: variable.parents for name, variable in self.variables.items()}
        return network_figure(self.name, parents, start, report, unfold)

    def _repr_svg_(self) -> str:
        return self.picture().svg()

    def update(
        self,
        data: Any,
        *,
        experience: float | None = None,
        name: str = "",
        timeout: float | None = None,
        **how: Unpack[HowRead],
    ) -> "Network":
        """A new network that has also learnt from `data`, which is as for `Client.fit`.

        `experience` is how many cases each row is worth in the tables that have none of their own.
        """
        from whytree.client.sketches import attach

        attachments, dialect = Attachments(), dialect_of(how)
        file = attach(data, None, dialect, attachments)

        def attempt(call: Call) -> wire.CompileNetworkResponse:
            rows = NetworkUpdate(
                network=NetworkRef(digest=self.digest), data=file.path, experience=experience
            )
            request = wire.CompileNetworkRequest(update=rows, name=name, files=[file], dialect=dialect)
            return self._session.transport.compile_network(request, call)

        return Network(
            self._session, partial(self._session.within(timeout).call, attempt, attachments, self.resend)
        )

    def resend(self) -> None:
        """Give the service the same source again; for a served network, take up what it now serves."""
        first = self._send()
        pages: list[Description] = [first]
        while token := pages[-1].next_page_token:
            request = wire.DescribeNetworkRequest(
                network=NetworkRef(digest=first.network.digest), page_token=token
            )
            pages.append(self._session.call(partial(self._session.transport.describe_network, request)))
        self.variables = {
            v.name: Variable(v.name, tuple(v.states), tuple(v.parents), v.gate, v.label)
            for page in pages
            for v in page.network.variables
        }
        self.sets = {one.name: read_members(one) for one in first.network.sets}
        offsets = accumulate((len(v.states) for v in self.variables.values()), initial=0)
        layout = {v.name: (v.states, offset) for v, offset in zip(self.variables.values(), offsets)}
        self._layouts[first.network.digest] = layout
        self.name, self.digest = first.network.name, first.network.digest
        self.warnings, self.fit = (), None
        if isinstance(first, wire.CompileNetworkResponse):
            self.warnings = read_diagnostics(first.warnings)
            self.fit = Fit(first.fit) if first.HasField("fit") else None

    @overload
    def explain(
        self, outcome: Findings, *, by: Literal["causal", "flores"] = ..., **clauses: Unpack[Clauses]
    ) -> Tree: ...

    @overload
    def explain(
        self, outcome: Findings, *, by: Literal["mpe", "bayes_factor"], **clauses: Unpack[Clauses]
    ) -> Ranked: ...

    @overload
    def explain(self, outcome: Findings, *, by: Literal["all"], **clauses: Unpack[Clauses]) -> Comparison: ...

    def explain(
        self, outcome: Findings, *, by: Method = "causal", **clauses: Unpack[Clauses]
    ) -> Ranked | Comparison:
        """Why the outcome happened. The keywords are a script's clauses and options; see `Clauses`."""
        plain = clauses if by == "causal" else {**clauses, "by": str(by)}
        whole = self._plain("explain", outcome, plain) or self._ask(
            explain_request(outcome, clauses, by), clauses.get("timeout")
        )
        return Tree(whole) if isinstance(whole, tuple) else cast("Ranked | Comparison", answer_of(whole))

    def stream(
        self, outcome: Findings, *, by: Method = "causal", **clauses: Unpack[Clauses]
    ) -> Generator[Part, None, None]:
        """`explain`, part by part as they are found. Closing the generator stops the work."""
        request = explain_request(outcome, clauses, by)
        session = self._session.within(clauses.get("timeout"))
        return stream_parts(session.stream(partial(self._query, request), resend_network=self.resend))

    def test(self, outcome: Findings, **clauses: Unpack[PricedClauses]) -> Tests:
        """What to look at next, to find the outcome's root cause."""
        if whole := self._plain("test", outcome, clauses):
            return Tests(whole)
        request = inquiry_request(QUERY_KIND_TEST, outcome, clauses, PricedClauses.__annotations__)
        return Tests(self._ask(request, clauses.get("timeout")))

    def repair(self, outcome: Findings, **clauses: Unpack[PricedClauses]) -> Repairs:
        """What to mend first, to end the outcome."""
        if whole := self._plain("repair", outcome, clauses):
            return Repairs(whole)
        request = inquiry_request(QUERY_KIND_REPAIR, outcome, clauses, PricedClauses.__annotations__)
        return Repairs(self._ask(request, clauses.get("timeout")))

    def probability(
        self,
        outcome: Findings,
        *,
        given: Findings | None = None,
        do: Interventions | None = None,
        had: Interventions | None = None,
        timeout: float | None = None,
    ) -> float:
        clauses = {"given": given, "do": do, "had": had}
        whole = self._plain("probability", outcome, clauses) if timeout is None else None
        whole = whole or self._ask(new_request(QUERY_KIND_PROBABILITY, outcome, given, do, had), timeout)
        return float(whole.outcome.probability)

    def sensitivity(
        self,
        outcome: Findings,
        *,
        given: Findings | None = None,
        do: Interventions | None = None,
        top: int | None = None,
        timeout: float | None = None,
    ) -> Sensitivity:
        """Which findings, and which `top` table entries, the outcome's probability hangs on."""
        request = new_request(QUERY_KIND_SENSITIVITY, outcome, given, do)
        if top is not None:
            set_option(request, "top", top)
        return Sensitivity(self._ask(request, timeout))

    def posterior(
        self,
        *variables: Name | Iterable[Name],
        given: Findings | None = None,
        do: Interventions | None = None,
        had: Interventions | None = None,
        timeout: float | None = None,
    ) -> Posterior:
        """The distribution of each variable named, or of all if there is no positional argument."""
        clauses = {"given": given, "do": do, "had": had}
        whole = self._plain("posterior", variables, clauses) if timeout is None else None
        return Posterior(
            whole or self._ask(posterior_request(variables, given, do, had), timeout), self._layouts
        )

    def changes(
        self,
        outcome: Findings | Name | None = None,
        *,
        over: Name | None = None,
        between: Groups | None = None,
        timeout: float | None = None,
    ) -> Changes:
        """`Client.changes`, in the data that the network was fitted to."""
        request = changes_request(outcome, over, between)
        return cast(
            Changes, answer_of(ask_with_data(self._session.within(timeout), request, self._declared()))
        )

    def kinds(
        self,
        outcome: Findings,
        cases: Any = None,
        *,
        given: Findings | None = None,
        among: Selection | None = None,
        ignoring: Selection | None = None,
        reading: Mapping[Any, str] | None = None,
        keeping: Name | Iterable[Name] = (),
        timeout: float | None = None,
        **how: Unpack[HowRead],
    ) -> Kinds:
        """The kinds of case among `cases`, which are as for `for_each`; or else in the network's own data."""
        from whytree.client.sketches import attach

        clauses = {"given": given, "among": among, "ignoring": ignoring}
        request = inquiry_request(QUERY_KIND_KINDS, outcome, clauses, clauses)
        request.network.digest = self.digest
        # Other cases are compared with the network's own rows too, if it has any.
        bare = Declaration(wire.CompileNetworkRequest(), Attachments())
        declared = self._declared() if cases is None or self.fit else bare
        if cases is not None:
            request.dialect.CopyFrom(dialect_of(how))
            request.cases.CopyFrom(attach(cases, None, request.dialect, declared.attachments))
            if request.cases.path in declared.attachments.files:
                request.cases.path = "<cases>"
            for column, variable in {**(reading or {}), **dict.fromkeys(names_of(keeping), "")}.items():
                request.mappings.add(column=str(column), variable=variable)
        return cast(
            Kinds, answer_of(ask_with_data(self._session.within(timeout), request, declared, self.resend))
        )

    def for_each(
        self,
        cases: Any,
        *,
        reading: Mapping[Any, str] | None = None,
        keeping: Name | Iterable[Name] | None = None,
        **how: Unpack[HowRead],
    ) -> "ForEach":
        """Questions to ask once for each row of a data frame, of an iterable of dicts, or of a file.

        `reading` gives columns their variables, and `keeping` names columns that are only identifiers.
        The other keywords say how the cells are read.
        """
        from whytree.client.cases.each import ForEach

        return ForEach(self, self._session, cases, reading, keeping, dialect_of(how))

    def _plain(self, keyword: str, subject: object, clauses: Mapping[str, Any]) -> Any:
        """The short way to an answer, if it is open."""
        session = self._session
        return (
            None
            if session.timeout is not None
            else session.transport.plain(self.digest, keyword, subject, clauses)
        )

    def _ask(self, request: wire.QueryRequest, timeout: float | None) -> Any:
        """The whole answer, as one message; or one that is still unwritten."""

        def attempt(call: Call) -> wire.QueryResponse | Unwritten:
            request.network.digest = self.digest
            return self._session.transport.whole(request, call)

        return self._session.within(timeout).call(attempt, resend_network=self.resend)

    def _query(self, request: wire.QueryRequest, call: Call) -> Generator[wire.QueryResponse, None, None]:
        request.network.digest = self.digest
        return self._session.transport.query(request, call)
