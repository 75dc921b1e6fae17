"""Pearl's belief propagation in the thesis's networks (chapter 8).

Every node ranges over the gestures and, last, "none of these". The root's children are the two
hands and the pair. A link keeps the parent's value, but for `noise` spread evenly over the others.
"""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array

MEMORY_FLOOR = 1e-3  # 8.3.2: below this a new gesture would take too long to be believed
MOST_ITERATIONS = 50
CONVERGED = 1e-3  # 8.4.1: total change of the root's belief


@dataclass(frozen=True, slots=True)
class Marginals:
    root: Array
    left: Array
    right: Array
    iterations: int = 1


def normalised(weights: Array) -> Array:
    return weights / weights.sum(axis=-1, keepdims=True)


def likelihoods(log_ratios: Array) -> Array:
    """Evidence vectors from log ratios against "none", whose own ratio is 1."""
    with_none = np.concatenate([log_ratios, np.zeros((*log_ratios.shape[:-1], 1))], axis=-1)
    return normalised(np.exp(with_none - with_none.max(axis=-1, keepdims=True)))


def across_link(message: Array, noise: float) -> Array:
    """A message times the link's matrix (8.3, 8.6), which is symmetric and so serves both ways."""
    leak = noise / max(message.shape[-1] - 1, 1)
    return (1 - noise - leak) * normalised(message) + leak


def tree(prior: Array, evidence: Array, noise: float) -> Marginals:
    """Exact marginals. `evidence` has a row each for the left hand, the right hand and the pair."""
    upward = across_link(evidence, noise)
    root = normalised(prior * upward.prod(axis=0))
    left, right = normalised(evidence[:2] * across_link(root / upward[:2], noise))
    return Marginals(root, left, right)


def loopy(
    prior: Array, evidence: Array, noise: float, converged: float = CONVERGED, most_iterations: int = MOST_ITERATIONS
) -> Marginals:
    """Figure 8.19: the pair hangs from both hands, so messages circle until the root's belief settles."""
    hands, pair = evidence[:2], evidence[2]
    to_root = np.ones_like(hands)
    root = prior
    iterations, change = 0, np.inf
    while change > converged and iterations < most_iterations:
        # Row 0 belongs to the left hand and row 1 to the right; [::-1] is what came from the other.
        from_root = across_link(prior * to_root[::-1], noise)
        from_pair = across_link(pair * across_link(hands * from_root, noise)[::-1], noise)
        to_root = across_link(hands * from_pair, noise)
        root, before = normalised(prior * to_root.prod(axis=0)), root
        iterations, change = iterations + 1, np.abs(root - before).sum()
    left, right = normalised(hands * from_root * from_pair)
    return Marginals(root, left, right, iterations)


def remembered(belief: Array) -> Array:
    """The short-term memory of 8.3.2: the last belief as the next prior."""
    return normalised(np.maximum(belief, MEMORY_FLOOR))
