"""What a client needs of the service. The embedded transport is the service core itself."""

from collections.abc import Generator, Mapping
from typing import Any, Protocol

from whytree.v1 import service_pb2 as wire
from whytree.wire.call import Call
from whytree.wire.pieces import Unwritten


class Transport(Protocol):
    """The calls of `ExplanationService`. They raise `WhytreeError`; closing a generator cancels its call."""

    def run(self, request: wire.RunRequest, call: Call) -> Generator[wire.RunResponse, None, None]: ...

    def query(self, request: wire.QueryRequest, call: Call) -> Generator[wire.QueryResponse, None, None]: ...

    def whole(self, request: wire.QueryRequest, call: Call) -> wire.QueryResponse | Unwritten:
        """All of the answer to `query`."""

    def plain(
        self, digest: str, keyword: str, subject: Any, clauses: Mapping[str, Any]
    ) -> wire.QueryResponse | Unwritten | None:
        """The same from the caller's own values. None if they must go as a request."""

    def query_cases(
        self, request: wire.QueryCasesRequest, call: Call
    ) -> Generator[wire.QueryCasesResponse, None, None]: ...

    def classify(
        self, request: wire.ClassifyRequest, call: Call
    ) -> Generator[wire.ClassifyResponse, None, None]: ...

    def check(self, request: wire.CheckRequest, call: Call) -> wire.CheckResponse: ...

    def compile_network(
        self, request: wire.CompileNetworkRequest, call: Call
    ) -> wire.CompileNetworkResponse: ...

    def describe_network(
        self, request: wire.DescribeNetworkRequest, call: Call
    ) -> wire.DescribeNetworkResponse: ...

    def list_networks(self, request: wire.ListNetworksRequest, call: Call) -> wire.ListNetworksResponse: ...

    def upload_chunk(self, request: wire.UploadChunkRequest, call: Call) -> wire.UploadChunkResponse: ...
