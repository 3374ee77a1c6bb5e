"""What a failed gRPC call is raised as."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.rpc.status_pb2 import Status

from whytree.client import DeadlineExceeded, connect


def test_a_deadline_that_crosses_the_servers_own_status_is_still_a_deadline():
    """gRPC then gives its own words, with the server's trailers."""

    def late(_request, context):
        own = Status(code=grpc.StatusCode.DEADLINE_EXCEEDED.value[0], message="the call ran out of time")
        context.set_trailing_metadata([("grpc-status-details-bin", own.SerializeToString())])
        context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "Stream removed (Deadline Exceeded)")

    methods = {"ListNetworks": grpc.unary_unary_rpc_method_handler(late)}
    handler = grpc.method_handlers_generic_handler("whytree.v1.ExplanationService", methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with connect(f"127.0.0.1:{port}", timeout=60) as client, pytest.raises(DeadlineExceeded):
            client.networks()
    finally:
        server.stop(0).wait()
