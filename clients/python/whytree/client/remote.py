"""The transport that asks a server over gRPC."""

import threading
from collections.abc import Generator, Mapping
from itertools import count
from typing import Any, TypeVar

import grpc

from whytree.client.credentials import Headers
from whytree.client.link import Link
from whytree.client.statuses import error_of
from whytree.model.errors import Cancelled, ServerError
from whytree.v1 import service_pb2 as wire
from whytree.wire.call import Call
from whytree.wire.limits import ERROR_BYTES_HEADER, RESPONSE_BYTES

Response = TypeVar("Response")

_CONNECTIONS = 16


class Remote:
    """A connection reaches only one of a server's workers, so threads get one each, up to a point."""

    def __init__(self, address: str, credentials: grpc.ChannelCredentials | None, headers: Headers) -> None:
        self._address, self._credentials = address, credentials
        self._headers = ((ERROR_BYTES_HEADER, str(RESPONSE_BYTES)), *headers)
        self._links: dict[int, Link] = {}
        self._local, self._lock, self._arrivals = threading.local(), threading.Lock(), count()
        self._closed = False

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for link in self._links.values():
            link.close()

    def run(self, request: wire.RunRequest, call: Call) -> Generator[wire.RunResponse, None, None]:
        return self._stream(self._link().stub.Run, request, call)

    def query(self, request: wire.QueryRequest, call: Call) -> Generator[wire.QueryResponse, None, None]:
        return self._stream(self._link().stub.Query, request, call)

    def whole(self, request: wire.QueryRequest, call: Call) -> wire.QueryResponse:
        request.buffered, link, answer = True, self._link(), None
        responses = link.whole.Query(request, call.timeout, self._headers)
        link.settle()
        try:
            for response in responses:
                if answer is None:
                    answer = response
                else:
                    answer.MergeFrom(response)
                if response.HasField("end"):
                    link.set_aside(responses)
                    return answer
        except grpc.RpcError as failure:
            error = self._error(failure, call)
        except BaseException:
            responses.cancel()
            raise
        else:
            error = ServerError("the answer broke off before its end")
        raise error

    def plain(self, digest: str, keyword: str, subject: Any, clauses: Mapping[str, Any]) -> None:
        return None

    def query_cases(
        self, request: wire.QueryCasesRequest, call: Call
    ) -> Generator[wire.QueryCasesResponse, None, None]:
        return self._stream(self._link().stub.QueryCases, request, call)

    def classify(
        self, request: wire.ClassifyRequest, call: Call
    ) -> Generator[wire.ClassifyResponse, None, None]:
        return self._stream(self._link().stub.Classify, request, call)

    def check(self, request: wire.CheckRequest, call: Call) -> wire.CheckResponse:
        return self._unary(self._link().stub.Check, request, call)

    def compile_network(self, request: wire.CompileNetworkRequest, call: Call) -> wire.CompileNetworkResponse:
        return self._unary(self._link().stub.CompileNetwork, request, call)

    def describe_network(
        self, request: wire.DescribeNetworkRequest, call: Call
    ) -> wire.DescribeNetworkResponse:
        return self._unary(self._link().stub.DescribeNetwork, request, call)

    def list_networks(self, request: wire.ListNetworksRequest, call: Call) -> wire.ListNetworksResponse:
        return self._unary(self._link().stub.ListNetworks, request, call)

    def upload_chunk(self, request: wire.UploadChunkRequest, call: Call) -> wire.UploadChunkResponse:
        return self._unary(self._link().stub.UploadChunk, request, call)

    def _link(self) -> Link:
        link: Link | None = getattr(self._local, "link", None)
        if link is None or self._closed:
            with self._lock:
                if self._closed:
                    raise Cancelled("the client is closed")
                place = next(self._arrivals) % _CONNECTIONS
                if place not in self._links:
                    self._links[place] = Link(self._address, self._credentials)
                link = self._local.link = self._links[place]
        return link

    def _unary(
        self, method: "grpc.UnaryUnaryMultiCallable[Any, Response]", request: Any, call: Call
    ) -> Response:
        try:
            return method(request, call.timeout, self._headers)
        except grpc.RpcError as failure:
            error = self._error(failure, call)
        raise error

    def _stream(
        self, method: "grpc.UnaryStreamMultiCallable[Any, Response]", request: Any, call: Call
    ) -> Generator[Response, None, None]:
        responses = method(request, call.timeout, self._headers)
        try:
            yield from responses
        except grpc.RpcError as failure:
            error = self._error(failure, call)
        else:
            return
        finally:
            responses.cancel()
        raise error

    def _error(self, failure: grpc.RpcError, call: Call) -> Exception:
        """Raise it outside the `except`: the failed call would be its context, and cannot be pickled."""
        if self._closed:
            return Cancelled("the client is closed")
        return error_of(failure, self._address, call.timeout, encrypted=self._credentials is not None)
