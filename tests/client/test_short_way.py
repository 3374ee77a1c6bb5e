"""An embedded call that names only states skips the request, and leaves its answer unwritten."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

from whytree.client import ALL, ROOTS, InvalidInput, Node, embedded
from whytree.server import questions

EXAMPLES = Path(__file__).parents[2] / "examples"
OPTIONS = [
    *({"by": by, "top": 2} for by in ("mpe", "flores", "bayes_factor", "all", "other", None)),
    *({"depth": depth} for depth in (1, 0, 2.0, True, 2**40)),
    *({"alpha": alpha, "beta": 0} for alpha in (1, 1e-7, -1, float("nan"))),
    *({"top": top} for top in (1, -1)),
    {"by": "mpe", "depth": 2},
    {"seed": 1},
    {"findings": 1},
    {"samples": 20},
    {"size": 2},
    {"timeout": 60},
]


@pytest.fixture(scope="module", params=["asia.why", "outage.why"])
def network(request):
    return embedded().load(EXAMPLES / request.param)


def some_questions(network, count):
    rng, names = np.random.default_rng(5), [*network.variables]

    def states(variables):
        return {str(name): str(rng.choice(network.variables[name].states)) for name in variables}

    for _ in range(count):
        outcome, forced, *seen = rng.choice(names, rng.integers(2, 6), replace=rng.random() < 0.2)
        clauses = {"given": states(seen), "do": states([forced]) if rng.random() < 0.3 else None}
        among = [*map(str, rng.choice([*names, *network.sets], 4))] if rng.random() < 0.5 else None
        yield states([outcome]), clauses, among or [None, ROOTS, ALL][rng.integers(3)]


def result_of(call, *arguments, **clauses):
    try:
        return call(*arguments, **clauses)
    except Exception as error:
        return type(error), str(error)


def both_ways(monkeypatch, ask):
    """The results with the short way open, and with it closed; and how often it was taken."""
    taken, plain_query = [], questions.plain_query
    monkeypatch.setattr(
        questions, "plain_query", lambda *given: taken.append(plain_query(*given)) or taken[-1]
    )
    short = ask()
    monkeypatch.setattr(questions, "plain_query", lambda *_: None)
    return short, ask(), sum(query is not None for query in taken)


def test_the_short_way_gives_what_the_whole_check_gives(network, monkeypatch):
    options = cycle(OPTIONS)
    asked = [
        (getattr(network, kind), outcome, clauses | more)
        for outcome, clauses, among in some_questions(network, 60)
        for kind, more in [
            ("explain", {"among": among}),
            ("explain", {"among": among, **next(options)}),
            ("test", {"among": among}),
            ("repair", {"top": next(options).get("top")}),
            ("repair", {"among": among}),
            ("probability", {"do": None, "had": clauses["do"]}),
            ("probability", {}),
            ("probability", {"given": clauses["given"] | outcome, "had": clauses["given"]}),
            (
                "test",
                {"costs": dict.fromkeys(among if isinstance(among, list) else (), len(clauses["given"]) - 1)},
            ),
            ("repair", {"given": None, "costs": dict.fromkeys(clauses["given"].items(), 2.5)}),
        ]
    ]
    short, whole, taken = both_ways(
        monkeypatch, lambda: [result_of(call, outcome, **clauses) for call, outcome, clauses in asked]
    )
    assert 150 < taken < len(asked)
    assert short == whole


@pytest.mark.parametrize("timeout", [None, 60], ids=["from values", "from a request"])
def test_a_posterior_by_the_short_way_is_that_of_the_whole_check(network, monkeypatch, timeout):
    def answer(names, clauses):
        found = network.posterior(*names, **clauses, timeout=timeout)
        return [*found.items()], found.to_dict(), pickle.loads(pickle.dumps(found))

    asked = [
        (names, clauses | more)
        for outcome, clauses, among in some_questions(network, 40)
        for names in ([], [*outcome], among if isinstance(among, list) else [[]])
        for more in ({}, {"had": outcome})
    ]
    short, whole, taken = both_ways(monkeypatch, lambda: [result_of(answer, *one) for one in asked])
    assert 100 < taken < len(asked)
    assert short == whole


def test_probabilities_that_were_never_written_are_those_of_the_wire(network):
    found = network.posterior()
    read = dict(found)
    assert "_whole" not in vars(found)
    assert read == dict(network.posterior(*network.variables))
    for other in (pickle.loads(pickle.dumps(found)), copy.copy(found)):
        assert other == read
        assert other.packed_posterior.probabilities == tuple(p for own in read.values() for p in own.values())


def test_nodes_that_were_never_written_are_those_of_the_wire(network):
    compared = 0
    for outcome, clauses, among in some_questions(network, 40):
        if not isinstance(tree := result_of(network.explain, outcome, **clauses, among=among), tuple):
            assert "_whole" not in vars(tree)
            written = pickle.loads(pickle.dumps(tree)).nodes
            for own, other in zip(tree.nodes, written, strict=True):
                assert isinstance(own, Node)
                assert own == other == own == copy.copy(own)
                assert (repr(own), hash(own), own.weight) == (repr(other), hash(other), other.weight)
                compared += 1
    assert compared > 40


def test_an_answer_can_be_read_long_after_its_call_and_by_many_threads():
    with embedded() as client:
        asia = client.load(EXAMPLES / "asia.why")
        given = {"smoke": "yes"}
        tree, expected = (asia.explain({"dysp": "yes"}, given=given, timeout=60) for _ in range(2))
        summary = expected.summary
        given.clear()
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: tree.summary, range(4))) == {summary}


def test_a_keyword_of_another_kind_is_still_refused(network):
    name, variable = next(iter(network.variables.items()))
    with pytest.raises(TypeError, match="unexpected keyword 'had'"):
        network.explain({name: variable.states[0]}, had={})
    with pytest.raises(InvalidInput, match="needs an outcome"):
        network.explain({})
