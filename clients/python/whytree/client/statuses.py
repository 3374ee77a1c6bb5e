"""From a failed gRPC call back to the error that the service raised."""

import re
from contextlib import suppress
from typing import Any

import grpc
from grpc_status import rpc_status

from whytree.model import errors
from whytree.v1.error_pb2 import (
    ERROR_REASON_OVERLOADED,
    ERROR_REASON_UNAUTHENTICATED,
    ERROR_REASON_UNKNOWN_NETWORK,
    ErrorDetail,
)
from whytree.wire.diagnostic_messages import read_diagnostics, read_location
from whytree.wire.limits import REQUEST_BYTES

# How gRPC words it when a proxy loses its replica in the middle of an answer.
_BROKEN_STREAM = re.compile("RST_STREAM|Stream removed")


def error_of(failure: Any, address: str, timeout: float | None, encrypted: bool) -> errors.WhytreeError:
    """`failure` is both a `grpc.RpcError` and the `grpc.Call` that failed."""
    status, detail = None, ErrorDetail()
    with suppress(ValueError):  # the call ended here, as at its deadline, while the server's status arrived
        status = rpc_status.from_call(failure)
    if status is not None and any(packed.Unpack(detail) for packed in status.details):
        error = _from_detail(detail, status.message)
        error.query, error.location = detail.query, read_location(detail.location)
        return error
    match failure.code():
        case grpc.StatusCode.UNAVAILABLE:
            cause = failure.details().rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
            return errors.Unavailable(
                f"cannot reach the server at {address} ({cause}){_hint(cause, encrypted)}"
            )
        case grpc.StatusCode.UNAUTHENTICATED:
            return errors.Unauthenticated(f"the server at {address} refused the call: {failure.details()}")
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            return errors.DeadlineExceeded(timeout)
        case grpc.StatusCode.CANCELLED:
            return errors.Unavailable(f"the server at {address} gave the call up")
        case grpc.StatusCode.INTERNAL | grpc.StatusCode.UNKNOWN if _BROKEN_STREAM.search(failure.details()):
            return errors.Unavailable(
                f"the answer of the server at {address} broke off ({failure.details()})"
            )
        case grpc.StatusCode.RESOURCE_EXHAUSTED if "larger than max" in failure.details():
            return errors.LimitExceeded("the request", "request_bytes", REQUEST_BYTES)
    return errors.ServerError(f"the server at {address} answered {failure.code().name}: {failure.details()}")


def _hint(cause: str, encrypted: bool) -> str:
    if "WRONG_VERSION_NUMBER" in cause:
        return "; it speaks no TLS, so if plain text is safe, say --no-tls or tls=False"
    if re.search("Socket closed|Connection reset|Broken pipe", cause):
        return "; does it need a client certificate?" if encrypted else "; does it need TLS?"
    return ""


def _from_detail(detail: ErrorDetail, message: str) -> errors.WhytreeError:
    match detail.WhichOneof("detail"):
        case "invalid_input":
            return errors.InvalidInput(read_diagnostics(detail.invalid_input))
        case "impossible_evidence":
            conflict = detail.impossible_evidence
            return errors.ImpossibleEvidence(conflict.findings, conflict.interventions, conflict.outcome)
        case "missing_files":
            files = detail.missing_files.files
            return errors.MissingFiles(errors.MissingFile(f.path, f.written, f.script) for f in files)
        case "missing_chunks":
            return errors.MissingChunks(detail.missing_chunks.digests)
        case "over_budget":
            cost = detail.over_budget
            return errors.OverBudget(int(cost.needed_bytes), cost.budget_bytes, cost.widest, cost.advice)
        case "limit_exceeded" if detail.reason == ERROR_REASON_OVERLOADED:
            return errors.Overloaded(detail.limit_exceeded.limit, detail.limit_exceeded.maximum)
        case "limit_exceeded":
            error = errors.LimitExceeded("", detail.limit_exceeded.limit, detail.limit_exceeded.maximum)
            error.args, error.advice = (message,), detail.limit_exceeded.advice
            return error
    if detail.reason == ERROR_REASON_UNAUTHENTICATED:
        return errors.Unauthenticated(f"{message}; set WHYTREE_TOKEN, or use --token-file or token=")
    unknown = detail.reason == ERROR_REASON_UNKNOWN_NETWORK
    return errors.UnknownNetwork(message) if unknown else errors.ServerError(message)
