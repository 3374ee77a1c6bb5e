"""The service, free of any transport: requests in, responses out, and failures raised as typed errors."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from whytree.dsl.compiler import Program
from whytree.dsl.language import Scope
from whytree.dsl.syntax import Load
from whytree.inference import Budget
from whytree.memory.store import Store
from whytree.model.diagnostics import Reporter, Source, Word
from whytree.model.draft import Update
from whytree.model.errors import InvalidInput, LimitExceeded, MissingChunks, WhytreeError
from whytree.model.names import quote
from whytree.model.network import Network
from whytree.model.query import Query
from whytree.model.question import Question
from whytree.parsing.text import stem
from whytree.queries.catalogue import KINDS, LANGUAGE
from whytree.queries.kind import Asked
from whytree.queries.responses import answer, whole_answer
from whytree.server import descriptions, questions
from whytree.server.definitions import read_definition, read_draft
from whytree.server.library import Library
from whytree.server.loader import FileLoader
from whytree.server.settings import Settings
from whytree.v1 import service_pb2 as wire
from whytree.v1.data_pb2 import Fit
from whytree.v1.file_pb2 import File
from whytree.v1.network_pb2 import NetworkRef
from whytree.v1.report_pb2 import Report, ReportRequest
from whytree.wire.call import Call
from whytree.wire.diagnostic_messages import write_diagnostics
from whytree.wire.dialects import read_dialect
from whytree.wire.limits import CHUNK_BYTES, check_file_size, check_script_size
from whytree.wire.paths import UNNAMED_SCRIPT, Unreadable, digest_of, resolve
from whytree.wire.pieces import Unwritten, merged, one_by_one, split
from whytree.wire.refusals import invalid_request

if TYPE_CHECKING:
    from whytree.cases.answering import Answerer
    from whytree.server.for_each import ForEach

_KINDS = {kind.keyword: kind for kind in KINDS}


class Service:
    """One method for each call of `ExplanationService`. Safe across threads."""

    def __init__(
        self,
        served: Mapping[str, Network] | None = None,
        settings: Settings | None = None,
        answerer: "Answerer | None" = None,
    ) -> None:
        """`answerer` takes pages of cases elsewhere, such as to a cluster."""
        self._answerer = answerer
        self._settings = settings or Settings()
        self.library = Library(served or {}, self._settings.network_cache_bytes)
        self.chunks: Store[bytes] = Store(self._settings.chunk_cache_bytes)
        self._no_files, self._untimed = self._loader((), Call()), self._settings.budget(None)

    def run(self, request: wire.RunRequest, call: Call) -> Generator[wire.RunResponse, None, None]:
        loader = self._loader(request.files, call)
        program, files = self._program(request, call, request.defer_cases, loader)
        if program.warnings:
            yield wire.RunResponse(warnings=write_diagnostics(program.warnings))
        for _, fit in loader.fits:
            yield wire.RunResponse(fit=fit)
            if account := _account(fit, request):
                yield from split(wire.RunResponse(report=account))
        for number, asked in enumerate(program.queries, 1):
            budget = self._settings.budget(call)
            try:
                if number in files:
                    yield from files[number].responses(number, self.library, budget, _wanted(request))
                    continue
                for response in _answer(self._kept(asked), request, budget):
                    for part in one_by_one(response, wire.RunResponse, query=number):
                        yield from split(part)
            except WhytreeError as error:
                error.query, error.location = number, asked.span.location if asked.span else None
                raise

    def query(self, request: wire.QueryRequest, call: Call) -> Generator[wire.QueryResponse, None, None]:
        responses = _answer(self._asked(request, call), request, self._settings.budget(call))
        for response in [merged(responses)] if request.buffered else responses:
            yield from split(response)

    def whole(self, request: wire.QueryRequest, call: Call) -> wire.QueryResponse | Unwritten:
        """`query` for a caller in this process, who wants no report."""
        asked, budget = self._asked(request, call), self._settings.budget(call)
        return (
            merged(answer(asked, budget)) if asked.warnings else whole_answer(asked.kind, asked.query, budget)
        )

    def plain(
        self, digest: str, keyword: str, subject: Any, clauses: Mapping[str, Any]
    ) -> wire.QueryResponse | Unwritten | None:
        """The same without a request, or a time limit. None if the question needs one."""
        kind, network = _KINDS[keyword], self.library.held(digest)
        query = None if network is None else questions.plain_query(kind, network, subject, clauses)
        return None if query is None else whole_answer(kind, query, self._untimed)

    def query_cases(
        self, request: wire.QueryCasesRequest, call: Call
    ) -> Generator[wire.QueryCasesResponse, None, None]:
        from whytree.cases import answering
        from whytree.server.for_each import typed_cases

        if not request.HasField("script"):
            question = questions.read_query(request.query, stateless=True)
            asked = typed_cases(question, self._typed(question, request.query.network), request.mappings)
        elif each := self._program(request.script, call, True)[1].get(request.script_query):
            asked = each.on(self.library)
        else:
            raise invalid_request("`script_query` must be the number of a query with `for each`")
        yield from (self._answerer or answering.answer)(asked, request.cases, self._settings.budget(call))

    def classify(
        self, request: wire.ClassifyRequest, call: Call
    ) -> Generator[wire.ClassifyResponse, None, None]:
        question, loader = questions.read_classify(request), self._loader([request.data], call)
        asked = questions.checked(question, Scope(None, Reporter(loader.allowance), loader))
        if asked.warnings:  # here they come before the start
            yield wire.ClassifyResponse(warnings=write_diagnostics(asked.warnings))
        for response in _answer(asked._replace(warnings=()), request, self._settings.budget(call)):
            for part in one_by_one(response, wire.ClassifyResponse):
                yield from split(part)

    def check(self, request: wire.CheckRequest, call: Call) -> wire.CheckResponse:
        try:
            program, files = self._program(request, call, request.defer_cases)
        except InvalidInput as error:
            return wire.CheckResponse(diagnostics=write_diagnostics(error.diagnostics))
        wanted = {number: each.wanted for number, each in files.items() if each.data is None}
        return wire.CheckResponse(diagnostics=write_diagnostics(program.warnings), cases_wanted=wanted)

    def compile_network(self, request: wire.CompileNetworkRequest, call: Call) -> wire.CompileNetworkResponse:
        source = request.WhichOneof("source")
        loader = self._loader([*request.files, request.file] if source == "file" else request.files, call)
        reporter, dialect = Reporter(loader.allowance), read_dialect(request.dialect)
        match source:
            case "text":
                script = self._script(UNNAMED_SCRIPT, request.text)
                network = loader.network_of(script, request.name, reporter, Word(UNNAMED_SCRIPT))
            case "file":
                path = request.file.path
                network = loader.load(Word(path), request.name or stem(path), reporter, dialect.encoding)
            case "definition":
                network = read_definition(
                    request.definition, request.name or "network", loader, reporter, dialect
                )
            case "update":
                known, rows = self._network(request.update.network), request.update
                update = Update(
                    Word(rows.data), dialect, rows.experience if rows.HasField("experience") else None
                )
                network = loader.update(replace(known, name=request.name or known.name), update, reporter)
            case _:
                raise invalid_request("the request needs one of `text`, `file`, `definition` and `update`")
        loader.require_files()
        if network is None or reporter.errors:
            raise InvalidInput(reporter.diagnostics)
        description, token = descriptions.page(self.library.keep(network), 0)
        warnings = write_diagnostics(reporter.diagnostics)
        fit = {replace(own, name=network.name).digest: fit for own, fit in loader.fits}.get(network.digest)
        return wire.CompileNetworkResponse(
            network=description,
            next_page_token=token,
            warnings=warnings,
            fit=fit,
            report=fit and _account(fit, request),
        )

    def describe_network(
        self, request: wire.DescribeNetworkRequest, call: Call
    ) -> wire.DescribeNetworkResponse:
        network, token = self._network(request.network), request.page_token or "0"
        if not (token.isdecimal() and len(token) < 10 and int(token) <= len(network.variables)):
            raise invalid_request(f"{quote(token)} is not a page token of this network")
        description, token = descriptions.page(network, int(token))
        return wire.DescribeNetworkResponse(network=description, next_page_token=token)

    def describe_data(self, request: wire.DescribeDataRequest, call: Call) -> wire.DescribeDataResponse:
        if not request.HasField("data"):
            raise invalid_request("the request needs `data`")
        loader = self._loader([request.data], call)
        return loader.survey(Word(request.data.path), read_dialect(request.dialect))

    def list_networks(self, request: wire.ListNetworksRequest, call: Call) -> wire.ListNetworksResponse:
        return wire.ListNetworksResponse(networks=map(descriptions.summary, self.library.served.values()))

    def describe_language(
        self, request: wire.DescribeLanguageRequest, call: Call
    ) -> wire.DescribeLanguageResponse:
        return questions.describe_language()

    def upload_chunk(self, request: wire.UploadChunkRequest, call: Call) -> wire.UploadChunkResponse:
        data = request.data
        if len(data) > CHUNK_BYTES:
            raise LimitExceeded("the chunk", "chunk_bytes", CHUNK_BYTES)
        digest = digest_of(data)
        self.chunks.keep(digest, data, len(data))
        return wire.UploadChunkResponse(digest=digest)

    def _asked(self, request: wire.QueryRequest, call: Call) -> Asked:
        network = self.library.held(request.network.digest)
        if network and (asked := questions.read_plain(request, network)):
            return asked
        question = questions.read_query(request)
        if LANGUAGE.kind(question.keyword).reads_data:
            return self._with_data(question, request, call)
        return self._typed(question, request.network)

    def _typed(self, question: Question, network: NetworkRef) -> Asked:
        return questions.checked(question, Scope(self._network(network), Reporter(), self._no_files))

    def _with_data(self, question: Question, request: wire.QueryRequest, call: Call) -> Asked:
        source = request.source
        loader = self._loader([*source.files, source.file, request.cases], call)
        reporter, dialect, origin = Reporter(loader.allowance), read_dialect(source.dialect), None
        match source.WhichOneof("source"):
            case "text":
                origin = loader.sketch(self._script(UNNAMED_SCRIPT, source.text), reporter)
            case "file":
                origin = loader.sketch(Load(Word(source.file.path), None, dialect.encoding), reporter)
            case "definition":
                origin = loader.sketch(
                    read_draft(source.definition, source.name or "network", reporter, dialect), reporter
                )
        network = self._network(request.network) if LANGUAGE.kind(question.keyword).needs_network else None
        try:
            return questions.checked(question, Scope(network, reporter, loader, origin))
        finally:
            loader.require_files()

    def _kept(self, asked: Asked) -> Asked:
        """On the network as the library holds it, for which the engine has its plans."""
        if not isinstance(query := asked.query, Query):
            return asked
        return asked._replace(query=replace(query, network=self.library.keep(query.network)))

    def _network(self, reference: NetworkRef) -> Network:
        match reference.WhichOneof("key"):
            case "digest":
                return self.library.by_digest(reference.digest)
            case "name":
                return self.library.by_name(reference.name)
        raise invalid_request("`network` needs a digest or a name")

    def _program(
        self,
        request: wire.RunRequest | wire.CheckRequest,
        call: Call,
        defer_cases: bool,
        loader: FileLoader | None = None,
    ) -> "tuple[Program[Asked], dict[int, ForEach]]":
        start = self._network(request.network) if request.HasField("network") else None
        script = self._script(request.script_name or UNNAMED_SCRIPT, request.script)
        loader = loader or self._loader(request.files, call)
        program = loader.program(script, start)
        if not any(asked.cases for asked in program.queries):
            return program, {}
        from whytree.server.for_each import for_each_of  # other scripts start sooner without it

        return program, for_each_of(program, loader, defer_cases)

    def _loader(self, files: Iterable[File], call: Call) -> FileLoader:
        sent = {resolve("", file.path): file for file in files}
        # Held for the whole call, so that the store cannot forget one halfway.
        chunks, missing = {}, []
        for digest in dict.fromkeys(digest for file in sent.values() for digest in file.chunks.digests):
            if (chunk := self.chunks.get(digest)) is None:
                missing.append(digest)
            else:
                chunks[digest] = chunk
        if missing:
            raise MissingChunks(missing)

        def read(path: str) -> bytes | Unreadable | None:
            return self._body(sent[path], chunks) if path in sent else None

        return FileLoader(read, self.library, call, self._settings.allowance, self._settings.budget(call))

    def _body(self, file: File, chunks: Mapping[str, bytes]) -> bytes | Unreadable:
        if file.HasField("unreadable"):
            return Unreadable(file.unreadable)
        pieces = [chunks[digest] for digest in file.chunks.digests] or [file.content]
        check_file_size(file.path, sum(map(len, pieces)), self._settings.file_bytes)
        return b"".join(pieces)

    def _script(self, name: str, text: str) -> Source:
        check_script_size(name, len(text.encode()), self._settings.script_bytes)
        return Source(name, text)


_Reporting = wire.RunRequest | wire.QueryRequest | wire.ClassifyRequest | wire.CompileNetworkRequest


def _wanted(request: _Reporting) -> ReportRequest | None:
    return request.report if request.HasField("report") else None


def _answer(asked: Asked, request: _Reporting, budget: Budget) -> Iterator[wire.QueryResponse]:
    if (wanted := _wanted(request)) is None or asked.kind.keyword in wanted.except_kinds:
        return answer(asked, budget)
    from whytree.queries.reporting import with_report

    return with_report(answer(asked, budget), wanted)


def _account(fit: Fit, request: _Reporting) -> Report | None:
    if (wanted := _wanted(request)) is None or "network" in wanted.except_kinds:
        return None
    from whytree.queries.reporting import account_of

    return account_of(fit, wanted)
