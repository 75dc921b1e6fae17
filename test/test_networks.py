"""The belief networks against enumeration and the thesis's simulations."""

from itertools import product

import numpy as np
import pytest

from bimanual_ros.fusion.networks import MOST_ITERATIONS, likelihoods, loopy, normalised, remembered, tree


def link(size, noise):
    return np.where(np.eye(size), 1 - noise, noise / (size - 1))


@pytest.mark.parametrize("seed", range(20))
def test_the_tree_gives_the_marginals_of_brute_force_enumeration(seed):
    rng = np.random.default_rng(seed)
    size, noise = rng.integers(2, 6), rng.choice([1e-5, 0.05, 0.2])
    prior, evidence, matrix = rng.dirichlet(np.ones(size)), rng.lognormal(0, 3, (3, size)), link(size, noise)
    joint = np.zeros((size,) * 4)
    for root, *children in product(range(size), repeat=4):
        joint[(root, *children)] = prior[root] * (matrix[root, children] * evidence[range(3), children]).prod()
    joint /= joint.sum()
    marginals = tree(prior, evidence, noise)
    assert marginals.root == pytest.approx(joint.sum(axis=(1, 2, 3)))
    assert marginals.left == pytest.approx(joint.sum(axis=(0, 2, 3)))
    assert marginals.right == pytest.approx(joint.sum(axis=(0, 1, 3)))


def loop_evidence(second_to_best):
    """15 values, whose product round the loop has that ratio of its two largest entries (8.24)."""
    return np.tile(np.array([1, second_to_best, *[0.001] * 13]) ** (1 / 3), (3, 1))


def iterations(second_to_best, noise):
    return loopy(np.full(15, 1 / 15), loop_evidence(second_to_best), noise, 1e-14, 10_000).iterations


def test_the_loop_converges_fast_on_clear_evidence_or_vague_links_and_slowly_otherwise():
    clear, close, vague = iterations(0.0209, 0.05), iterations(0.994, 0.05), iterations(0.994, 0.9)
    assert vague < clear <= 12
    assert close > 5 * clear


def test_the_loop_stops_at_its_bound():
    assert loopy(np.full(15, 1 / 15), loop_evidence(0.994), 1e-5, converged=0).iterations == MOST_ITERATIONS


@pytest.mark.parametrize("seed", range(20))
def test_the_loop_picks_the_gesture_that_enumeration_picks(seed):
    rng = np.random.default_rng(seed)
    prior, (left, right, pair), matrix = np.full(4, 0.25), rng.lognormal(0, 2, (3, 4)), link(4, 0.05)
    exact = np.einsum("g,gl,gr,lp,rp,l,r,p->g", prior, matrix, matrix, matrix, matrix, left, right, pair)
    assert loopy(prior, np.array([left, right, pair]), 0.05, 1e-9).root.argmax() == exact.argmax()


def test_memory_rides_out_a_spike_yet_follows_a_change_within_two_segments():
    def evidence(gesture):
        return likelihoods(np.tile(np.where(np.arange(3) == gesture, 1.5, 0.0), (3, 1)))

    segments = [0] * 20 + [1] + [0] * 5 + [2] * 4
    prior, believed = normalised(np.ones(4)), []
    for gesture in segments:
        belief = tree(prior, evidence(gesture), 0.01).root
        prior = remembered(belief)
        believed.append(belief.argmax())
    assert believed == [0] * 27 + [2] * 3


def test_huge_evidence_does_not_overflow():
    marginals = tree(normalised(np.ones(3)), likelihoods(np.array([[900.0, -900.0]] * 3)), 1e-5)
    assert marginals.root == pytest.approx([1, 0, 0], abs=1e-9)
