"""What is particular to a compiled kernel: its builds, its thresholds, and indices that nothing checks."""

import math
import os
import runpy
import shutil
import subprocess
import sys
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engines import ENGINES
from enumeration import hard
from generated import Answer, grid, queries, variable
from whytree import inference
from whytree.inference import ONE_CASE, Budget, Cases, Tuning, World, expected_counts, posteriors
from whytree.model.errors import ImpossibleEvidence, LimitExceeded, OverBudget
from whytree.model.network import Network
from whytree.model.query import Evidence, Intervention, Query
from whytree.queries.explain.check import Explain, Options
from whytree.queries.explain.options import Method

ROOT = Path(__file__).parents[2]
PAIR = Network("pair", (variable("A", [], [0.3, 0.7]), variable("B", [0], [[0.9, 0.1], [0.2, 0.8]])))


def command(kernel, *arguments):
    program = [Path(sys.executable).with_name("whytree"), "run", *arguments]
    environment = os.environ | {"WHYTREE_KERNEL": kernel}
    return subprocess.run(program, capture_output=True, text=True, cwd=ROOT, env=environment)


def test_the_source_runs_uncompiled_to_the_same_answers():
    questions = (
        "explain xray=yes given smoke=yes by all  posterior * given dysp=yes"
        "  sensitivity lung=yes given dysp=yes"
        '  explain xray=yes with samples=20, experience=30  explain lung=yes for each "examples/patients.csv"'
    )
    compiled, plain = (
        command(kernel, "examples/asia.why", "-e", questions)
        for kernel in (os.environ.get("WHYTREE_KERNEL", ""), "python")
    )
    assert "root cause" in compiled.stdout
    assert (plain.stdout, plain.stderr) == (compiled.stdout, compiled.stderr)


def test_a_binary_older_than_its_source_is_never_loaded(tmp_path):
    kernel = shutil.copytree(Path(inference.__file__).with_name("kernel"), tmp_path / "kernel")
    package = runpy.run_path(kernel / "__init__.py")
    assert package["binary_of"]("fast").exists()
    with (kernel / "sweep.py").open("a") as source:
        source.write("# changed\n")
    with pytest.raises(ImportError, match=r"older than its source.*compile_kernel"):
        package["_load"]("fast")


@pytest.mark.parametrize(
    "faulty",
    [
        {"findings": [Evidence(2, (1.0, 0.0), 0)]},
        {"findings": [Evidence(-1, (1.0, 0.0), 0)]},
        {"findings": [Evidence(0, (0.0, 0.0, 1.0), 2)]},
        {"findings": [Evidence(0, (1.0,), None)]},
        {"world": World(PAIR, [Intervention(0, 2)])},
        {"world": World(Network("short", (variable("A", [], [1.0]), PAIR.variables[1])))},
        {"cases": Cases((0,), np.array([[0, 2]]))},
        {"cases": Cases((5,), np.array([[0, 1]]))},
        {"cases": Cases.blank(2)._replace(likelihoods={0: np.ones((1, 2))})},
        {"world": World(PAIR, [Intervention(0, 1)]), "cases": Cases((0,), np.array([[0, 1]]))},
        {"wanted": [2]},
    ],
)
def test_an_index_from_outside_is_checked(faulty):
    sound = {"world": World(PAIR), "findings": [], "cases": ONE_CASE, "wanted": [1], "budget": Budget()}
    assert posteriors(**sound).values.ravel() == approx([0.41, 0.59])
    with pytest.raises(IndexError):
        posteriors(**sound | faulty)


@settings(max_examples=120)
@given(st.data(), st.sampled_from([Method.CAUSAL, Method.MPE, Method.BAYES_FACTOR, Method.FLORES]))
def test_thresholds_and_budgets_never_change_an_answer(data, method):
    """On networks too large to enumerate. With bounds checks, this is also the fuzz of the kernel."""
    query = data.draw(queries(method=method, most=20))
    query = replace(query, options=replace(query.options, beta=0.05, size=2, depth=3))
    tuning = Tuning(**data.draw(st.sampled_from([*ENGINES.values()][1:])).thresholds)
    memory_bytes = data.draw(st.sampled_from([2**31, 100_000, 30_000]))

    def numbers(budget):
        try:
            answer = Answer(query, budget)
        except ImpossibleEvidence as error:
            return [zlib.crc32(error.message.encode())]
        ranked = [one.weight or one.bayes_factor or one.posterior for one in answer.ranking.explanations]
        return ranked + [node.gain for node in answer.nodes[:1] if memory_bytes > 10**6]

    expected = numbers(Budget())
    with suppress(OverBudget, LimitExceeded):
        assert numbers(Budget(memory_bytes, tuning=tuning)) == approx(expected, rel=1e-6, abs=1e-9)


def loop(zeros):
    """A chain of four whose ends are the parents of Y; and p(chain, Y's first state)."""
    rng, states = np.random.default_rng(0), 40
    tables = rng.random((3, states, states))
    tables *= (rng.random(tables.shape) > zeros) | np.eye(states, dtype=bool)
    tables /= tables.sum(-1, keepdims=True)
    first, last = rng.dirichlet([1] * states), rng.dirichlet([1, 1], (states, states))
    chain = [variable(f"X{n + 1}", [n], table) for n, table in enumerate(tables)]
    network = Network("loop", (variable("X0", [], first), *chain, variable("Y", [0, 3], last)))
    return network, np.einsum("a,ab,bc,cd,ad->abcd", first, *tables, last[..., 0])


@pytest.mark.parametrize(
    ("zeros", "thresholds", "paths"),
    [
        (0, {}, {"BLAS"}),
        (0.99, {}, {"scattered"}),
        (0.99, {"least_plain": 0.5}, {"scattered", "logarithms"}),
        (0.99, {"sparse_share": 0}, {"blocks"}),
    ],
)
def test_a_fat_product_goes_to_blas_unless_it_is_sparse(zeros, thresholds, paths):
    network, joint = loop(zeros)
    budget = Budget(tuning=(tuning := Tuning(**thresholds)))
    found = posteriors(World(network), [hard(network, 4, 0)], ONE_CASE, (1,), budget)
    assert math.exp(found.log_mass[0]) == approx(joint.sum())
    assert found.values[:, 0] == approx(joint.sum((0, 2, 3)) / joint.sum())
    assert paths <= tuning.taken
    assert ("BLAS" in tuning.taken, "scattered" in tuning.taken) == ("BLAS" in paths, "scattered" in paths)


def test_the_most_probable_states_of_sparse_tables_are_found_by_scattering():
    network, joint = loop(0.99)
    query = Explain(network, (hard(network, 4, 0),), method=Method.MPE, options=Options(top=3))
    found = Answer(query, Budget(tuning=(tuning := Tuning()))).ranking.explanations
    assert [one.posterior for one in found] == approx(np.sort(joint, None)[:-4:-1] / joint.sum())
    assert "scattered" in tuning.taken


def test_a_small_question_takes_no_special_path_and_a_dear_one_runs_apart():
    Answer(grid(3), Budget(tuning=(small := Tuning())))
    Answer(grid(14, options=Options(depth=1)), Budget(tuning=(dear := Tuning())))
    assert small.taken == {"shared runs"}
    assert "runs apart" in dear.taken


def test_threads_give_the_counts_of_one_and_stop_together():
    network, rng = grid(5).network, np.random.default_rng(0)
    cases, weights = Cases(tuple(range(25)), rng.integers(-1, 2, (25, 1001))), rng.random(1001)
    alone, shared = Tuning(threads=1), Tuning(threads=3, thread_work=0, poll_work=1000)
    (expected, logs), (counts, found) = (
        expected_counts(network, cases, weights, Budget(tuning=tuning)) for tuning in (alone, shared)
    )
    assert ("threads" in alone.taken, "threads" in shared.taken) == (False, True)
    assert found.tolist() == logs.tolist()
    assert all(counts[index] == approx(expected[index]) for index in expected)
    polls = iter(range(20))
    with pytest.raises(StopIteration):
        expected_counts(network, cases, weights, Budget(poll=lambda: next(polls), tuning=shared))


def test_one_large_table_is_polled_while_it_is_filled_and_read():
    table, polls = np.random.default_rng(0).dirichlet([1] * 1000, 1000), []
    network = Network("wide", (variable("A", [], table[0]), variable("B", [0], table)))
    budget = Budget(poll=lambda: polls.append(1), tuning=Tuning(poll_work=10**5))
    found = posteriors(World(network), [Evidence(1, tuple(table[1]), None)], ONE_CASE, (1,), budget)
    joint = table[0] @ table * table[1]
    assert found.values[:, 0] == approx(joint / joint.sum())
    assert len(polls) > 2 * table.size / 10**5 * 0.9


def test_one_long_sum_is_polled_all_through():
    rng, states, polls = np.random.default_rng(0), 300, []
    table = rng.dirichlet([1, 1], (2, states, states))
    priors = [rng.dirichlet([1] * size) for size in table.shape[:3]]
    roots = [variable(f"P{n}", [], prior) for n, prior in enumerate(priors)]
    network = Network("wide", (*roots, variable("Y", [0, 1, 2], table)))
    tuning = Tuning(least_plain=1, poll_work=10**4)
    budget = Budget(poll=lambda: polls.append(1), tuning=tuning)
    found = posteriors(World(network), [hard(network, 3, 0)], ONE_CASE, (0, 1, 2), budget)
    joint = np.einsum("a,b,c,abc->abc", *priors, table[..., 0])
    assert found.values[:, 0] == approx(
        np.concatenate([joint.sum(two) for two in ((1, 2), (0, 2), (0, 1))]) / joint.sum()
    )
    assert "scattered" in tuning.taken  # though no entry is zero
    # A product in logarithms counts as 20, and each entry is in one inward and two outward.
    assert len(polls) > 3 * 20 * table[..., 0].size / 10**4 / 2


def test_a_sliced_plan_with_only_one_state_to_choose_finds_it_certain():
    variables = variable("A", [], [0.3, 0.7]), variable("B", [0], [[0.9, 0.1], [0.2, 0.8]])
    network = Network("sure", (*variables, variable("U", [0, 1], np.ones((2, 2, 1)))))
    (found,) = inference.most_probable(Query(network), [2], Budget(tuning=(tuning := Tuning(least_slices=4))))
    assert (found.states, found.log_posterior) == ([0], approx(0))
    assert "slices" in tuning.taken


def test_one_long_product_is_polled_all_through():
    states, polls = 300, []
    rows = np.random.default_rng(0).dirichlet(np.ones(states), states)
    chain = [variable(f"X{n + 1}", [n], rows) for n in range(2)]
    ends = variable("Y", [0, 2], np.full((states, states, 2), 0.5))
    network = Network("loop", (variable("X0", [], rows[0]), *chain, ends))
    tuning = Tuning(blas_side=10**6, poll_work=10**6)
    posteriors(
        World(network),
        [hard(network, 3, 0)],
        ONE_CASE,
        (),
        Budget(poll=lambda: polls.append(1), tuning=tuning),
    )
    assert len(polls) > states**3 / 10**6 / 2
