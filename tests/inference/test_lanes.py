"""What only clues need is multiplied on one lane, and stands as uniform on the others."""

import numpy as np
import pytest
from pytest import approx

import enumeration
from blamed import Blamed
from enumeration import World, hard
from generated import Answer, variable, whole
from whytree.inference import Budget, Tuning
from whytree.model.network import Network
from whytree.model.query import Evidence
from whytree.queries.explain.check import Explain, Options

PARENTS = [(), (), (0, 1), (), (3,), (3,), (4, 5), (0, 4, 5), (1, 3, 6), (2, 4, 6)]
"""Two causes, the outcome, four hidden variables and three clues. Such loops leave hidden variables still
to be summed in a product that meets the causes."""
THRESHOLDS = {
    "one lane": {},
    "logarithms": {"least_plain": 0.05},
    "blocks": {"large_step": 0, "blocked_side": 0, "shared_entries": 0},
    "scattered": {"large_step": 0, "sparse_share": 1, "shared_entries": 0},
}


def question(seed):
    rng = np.random.default_rng(seed)
    sizes = [*rng.integers(2, 5, len(PARENTS) - 1), 2]
    tables = [rng.dirichlet([0.7] * size, [sizes[one] for one in own]) for size, own in zip(sizes, PARENTS)]
    network = Network("clues", tuple(variable(f"V{v}", own, tables[v]) for v, own in enumerate(PARENTS)))
    findings = (hard(network, 7, 0), hard(network, 8, 1), Evidence(9, (1.0, 0.2), None))
    return Explain(
        network, (hard(network, 2, 0),), findings, among=whole(0, 1), options=Options(alpha=0, beta=0)
    )


@pytest.mark.parametrize("path", THRESHOLDS)
def test_products_of_clues_alone_give_the_numbers_of_the_joint_table(path):
    for query in map(question, range(4)):
        answer = Answer(query, Budget(tuning=(tuning := Tuning(**THRESHOLDS[path]))))
        assert tuning.taken & {"one lane", "runs apart", path} == {"one lane", path}
        outcome, tree = enumeration.causal_tree(world := World(query.network), query)
        assert answer.outcome.probability == approx(outcome)
        assert list(answer.tree) == list(tree) != []
        for place, node in answer.tree.items():
            assert (node.gain, node.probability, node.baseline, node.score, node.posterior) == approx(
                tree[place]
            )
        ranked = Blamed(world, query).ranking()
        assert len(answer.ranking.explanations) == min(len(ranked), query.options.top) > 0
        for one, (state, cause) in zip(answer.ranking.explanations, ranked.items()):
            # Only these two are no ratios, and so show whether the stand-ins sum to 1.
            rates = [world.mass(query.outcome, dict(forced)) for forced in ([], [state])]
            assert [one.weight, one.unforced, one.forced] == approx([cause[0], *rates])
