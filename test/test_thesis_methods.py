"""The numeric parts of the thesis's scorers, against its worked examples and against other ways to the answer."""

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from sklearn.decomposition import PCA

from bimanual_ros.recognition.discrete.fitting import PartialHMM
from bimanual_ros.recognition.discrete.scoring import DIRECTIONS, HMMS, forward, regions
from bimanual_ros.recognition.graph.scoring import VERTICES, centres_of_gravity, likelihood, matched
from bimanual_ros.recognition.thesis.eigenspace import DIMENSIONS, mahalanobis, project
from bimanual_ros.recognition.thesis.eigenspace_fitting import eigenspace, gaussians
from bimanual_ros.recognition.thesis.movement import Movement


@pytest.mark.parametrize(("order", "published"), [(22, 0.6874), (2, 0.0625), (8, 0.25), (14, 0.4375)])
def test_chapter_4s_worked_likelihoods(order, published):
    # Every input vertex lies on one of order / 2 classes, so the edges that remain weigh about 1.
    weights = np.full((VERTICES, VERTICES), 0.01)
    weights[np.arange(VERTICES) % (order // 2), np.arange(VERTICES)] = 0.9998
    kept = matched(weights)
    assert 2 * np.count_nonzero(kept) == order
    assert likelihood(kept) == pytest.approx(published, abs=1e-4)


def test_matching_follows_the_published_steps():
    graphs = np.random.default_rng(0).random((20, VERTICES, VERTICES))
    for weights, found in zip(graphs, likelihood(matched(graphs)), strict=True):
        edges = {}
        for vertex in weights.T:
            edges.setdefault(vertex.argmax(), []).append(vertex.max())
        kept = [max(incident) for incident in edges.values()]
        assert found == pytest.approx(len(kept) * (np.mean(kept) + 1) / (2 * VERTICES))


@pytest.mark.parametrize("ticks", [1, 5, 16, 48, 50])
def test_a_trajectory_of_any_length_gives_a_graph_of_the_same_order(ticks):
    trajectory = np.random.default_rng(ticks).random((ticks, 3))
    finer = np.repeat(trajectory, VERTICES, axis=0).reshape(VERTICES, ticks, 3)
    assert centres_of_gravity(trajectory) == pytest.approx(finer.mean(axis=1), abs=1e-5)


def categorical(stay, emissions, **options):
    hmm = CategoricalHMM(2, n_features=emissions.shape[1], init_params="", **options)
    hmm.startprob_, hmm.transmat_ = np.array([1.0, 0]), np.array([[stay, 1 - stay], [0, 1]])
    hmm.emissionprob_ = emissions
    return hmm


@pytest.mark.parametrize("ticks", [1, 2, 7, 400])
def test_the_forward_pass_agrees_with_hmmlearn(ticks):
    rng = np.random.default_rng(ticks)
    emissions, stay = rng.dirichlet(np.ones(12), (5, 2)), rng.uniform(0.05, 0.99, 5)
    symbols = rng.integers(12, size=ticks)
    scores = [categorical(*hmm).score(symbols[:, None]) for hmm in zip(stay, emissions, strict=True)]
    assert forward(np.log(emissions)[..., symbols], stay) == pytest.approx(scores)


def test_with_one_direction_and_no_smoothing_baum_welch_is_hmmlearns_own():
    rng = np.random.default_rng(0)
    shapes, codewords, lengths = rng.dirichlet(np.ones(4), 2), rng.integers(4, size=60), [25, 35]
    theirs = categorical(0.8, shapes, n_iter=1, params="te", transmat_prior=2.0).fit(codewords[:, None], lengths)
    counts = np.hstack([np.eye(DIRECTIONS)[[0, 0]], shapes])
    ours = PartialHMM(counts, 0.8, spread=np.eye(counts.shape[1]), floor=0)
    ours.fit(np.column_stack([DIRECTIONS + codewords, 0 * codewords]), lengths)
    assert ours.emissions()[:, DIRECTIONS:] == pytest.approx(theirs.emissionprob_)
    assert ours.transmat_ == pytest.approx(theirs.transmat_)


def test_the_regional_map_has_eight_equal_regions_and_zero_for_a_still_hand():
    angles = np.radians(np.arange(-22, 338))
    velocities = 3 * np.column_stack([np.cos(angles), -np.sin(angles)])
    assert regions(velocities).tolist() == np.repeat(np.arange(1, 9), 45).tolist()
    assert not regions(velocities / 10).any()


@pytest.mark.parametrize(
    ("touching", "parts"),
    [("..##..#.", "begin occlusion middle occlusion end"), ("....", "begin"), ("#..#", "occlusion middle occlusion")],
)
def test_occlusions_divide_a_movement_into_the_segments_of_seven_hmms(touching, parts):
    movement = Movement(0, 1, None, None, np.array([mark == "#" for mark in touching]), np.ones(2, bool))
    assert [part for part, _ in movement.segments()] == parts.split()
    assert "".join(touching[ticks] for _, ticks in movement.segments()) == touching
    assert len(set(HMMS)) == 7


def test_projection_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    images = (rng.normal(size=(60, DIMENSIONS)) @ rng.normal(size=(DIMENSIONS, 50))).astype(np.float32)
    others, pca = rng.normal(size=(5, 50)), PCA(DIMENSIONS).fit(images)
    points, off_space = project(others, eigenspace(images))
    assert abs(points) == pytest.approx(abs(pca.transform(others)), abs=1e-3)
    assert off_space == pytest.approx(((others - pca.inverse_transform(pca.transform(others))) ** 2).sum(1), rel=1e-3)


def test_identical_images_still_give_an_eigenspace_and_a_class():
    points, off_space = project(images := np.ones((6, 50), np.float32), eigenspace(images))
    centres, whitenings = gaussians(points, VERTICES, least_spread=0.5)
    assert not off_space.any()
    assert mahalanobis(points[:1] + 1, centres, whitenings) == pytest.approx(DIMENSIONS / 0.5**2)


def test_a_class_measures_distance_by_its_own_covariance():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3))
    offsets = points - points.mean(axis=0)
    expected = (offsets @ np.linalg.inv(np.cov(points.T, bias=True)) * offsets).sum(axis=1)
    assert mahalanobis(points, *gaussians(points, 1, least_spread=0))[0] == pytest.approx(expected, rel=1e-4)
