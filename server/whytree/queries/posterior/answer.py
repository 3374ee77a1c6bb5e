"""The distributions of a `posterior`."""

from collections.abc import Iterator
from functools import partial

from whytree.inference import ONE_CASE, Budget, conflict, distributions, marginals
from whytree.model.network import Array
from whytree.queries.parts import whole, write_labels
from whytree.queries.posterior.check import Posterior
from whytree.v1.service_pb2 import QueryResponse
from whytree.wire.pieces import Unwritten


def answer(query: Posterior, budget: Budget) -> Iterator[QueryResponse]:
    yield from _responses(query, *_found(query, budget))


def unwritten(query: Posterior, budget: Budget) -> Unwritten | None:
    if not query.packed:
        return None
    values, price = _found(query, budget)
    return (query.network.digest, values.ravel().tolist()), partial(_responses, query, values, price)


def _found(query: Posterior, budget: Budget) -> tuple[Array, int]:
    possible, values, price = marginals(query, query.targets, ONE_CASE, budget)
    if not possible[0]:
        raise conflict(query, budget)
    return values, price


def _responses(query: Posterior, values: Array, price: int) -> Iterator[QueryResponse]:
    response, network = whole(price), query.network
    if query.packed:
        response.packed_posterior.probabilities.extend(values.ravel().tolist())
        write_labels(network, query.targets, response)
    else:
        for index, probabilities in distributions(network, query.targets, values).items():
            variable = network.variables[index]
            response.posterior.marginals.add(
                variable=variable.name, states=variable.states, probabilities=probabilities
            )
    yield response
