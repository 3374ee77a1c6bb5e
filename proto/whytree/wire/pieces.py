"""Splitting an answer into responses and merging them again, by the schema alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from google.protobuf.message import Message

from whytree.v1.answer_pb2 import LEAF_REASON_LIMIT, End
from whytree.v1.question_pb2 import Method
from whytree.v1.service_pb2 import QueryResponse
from whytree.wire.limits import RESPONSE_BYTES

Piece = TypeVar("Piece", bound=Message)
Unwritten = tuple[Sequence[Any], Callable[[], Iterable[QueryResponse]]]
"""An answer found in this process: what is read of it most, and what writes its responses.

The first is a tree's nodes with the wire's fields, or a packed posterior's network digest and probabilities.
"""


def merged(responses: Iterable[QueryResponse]) -> QueryResponse:
    """The whole answer. It takes the first response over."""
    whole = next(responses := iter(responses), QueryResponse())
    for response in responses:
        whole.MergeFrom(response)
    return whole


def parts_of(response: Message) -> list[tuple[str, Any]]:
    """The messages that it holds, by name and in the order in which they are to be read."""
    fields = sorted(response.ListFields(), key=lambda pair: pair[0].index)
    return [(field.name, value) for field, value in fields if field.message_type]


def copy_parts(source: Message, into: Message) -> None:
    """Merges each part for which `into` has a field of the same name."""
    for name, part in parts_of(source):
        if name in into.DESCRIPTOR.fields_by_name:
            getattr(into, name).MergeFrom(part)


def compared(answer: QueryResponse, method: str) -> QueryResponse | None:
    """One method's share of a comparison, as an answer of its own; None if it gave none."""
    if not (section := getattr(answer.comparison, method)).HasField("ranking"):
        return None
    # A comparison has one end, though a limit may have stopped only one of its trees.
    stopped = any(group.reason == LEAF_REASON_LIMIT for group in section.tree.leaves)
    own = QueryResponse(
        start=answer.start, labels=answer.labels, end=answer.end if stopped else End(whole=True)
    )
    own.start.method = Method.Value(f"METHOD_{method.upper()}")
    copy_parts(section, own)
    return own


def one_by_one(response: QueryResponse, kind: type[Piece], **fields: int) -> Iterator[Piece]:
    """For the calls whose responses hold one part each."""
    return (kind(**fields, **{name: part}) for name, part in parts_of(response))


def split(message: Piece) -> Iterator[Piece]:
    """Pieces of a bounded size, which merge to the message. Its start, or one item of a list, stays whole."""
    if message.ByteSize() <= RESPONSE_BYTES or not (halves := _halves(message)):
        yield message
    else:
        for half in halves:
            yield from split(half)


def _halves(message: Piece) -> list[Piece]:
    """They share out the items of its lists and its inner messages, and agree in the rest."""
    plain, lists = {}, {}
    for field, value in sorted(message.ListFields(), key=lambda pair: pair[0].index):
        if field.is_repeated:
            lists[field.name] = sorted(value.items()) if hasattr(value, "items") else value[:]
        elif field.message_type:
            lists[field.name] = [value]
        else:
            plain[field.name] = value
    kind, total = type(message), sum(map(len, lists.values()))
    if total == 1:
        ((name, (only,)),) = lists.items()
        divisible = name != "start" and not kind.DESCRIPTOR.fields_by_name[name].is_repeated
        return [kind(**plain, **{name: half}) for half in _halves(only)] if divisible else []
    first, second, room = dict(plain), dict(plain), total // 2
    for name, items in lists.items():
        for half, own in ((first, items[:room]), (second, items[room:])):
            if own:
                schema = kind.DESCRIPTOR.fields_by_name[name]
                is_map = schema.message_type and schema.message_type.GetOptions().map_entry
                half[name] = dict(own) if is_map else own if schema.is_repeated else own[0]
        room = max(room - len(items), 0)
    return [kind(**first), kind(**second)] if total else []
