"""The numeric kernels of the default scorer, against hmmlearn and against their plain formulas."""

from dataclasses import replace

import numpy as np
import pytest
from performances import example, shown

from bimanual_ros.features.blobs import BLOBS
from bimanual_ros.features.observations import Observations, layout_for, observe
from bimanual_ros.features.packed import PackedTracks, pack
from bimanual_ros.features.ticks import TICK, resample
from bimanual_ros.recognition.chains import emissions, viterbi
from bimanual_ros.recognition.chains.chains import Chain, Chains, States
from bimanual_ros.recognition.chains.cycles import CYCLES, LENGTH, Runs
from bimanual_ros.recognition.chains.emissions import ALONG, Emissions
from bimanual_ros.recognition.chains.estimation import SLACK_RANK, best_fits, chain_of
from bimanual_ros.recognition.chains.partial_hmm import ChainHMM
from bimanual_ros.recognition.chains.periods import period
from bimanual_ros.recognition.chains.takes import cut_takes
from bimanual_ros.recognition.strokes import stroke, ticks_of

LAYOUT = layout_for(BLOBS)
VALUES, GROUPS = len(LAYOUT.group_of_value), len(LAYOUT.widths)


def random_chain(rng, length):
    slack = np.zeros((VALUES, SLACK_RANK))
    outline = LAYOUT.columns[0]
    slack[outline] = np.linalg.qr(rng.normal(size=slack[outline].shape))[0] * rng.uniform(0, 1, SLACK_RANK)
    columns = rng.normal(0, 0.08, (length, VALUES)), rng.random((length, GROUPS)), rng.random((length, 2))
    return Chain(States(*columns, rng.random(length)), slack, 2 * length, False)


def random_ticks(rng, count):
    columns = rng.normal(0, 0.08, (count, VALUES)), *(rng.random((count, width)) for width in (GROUPS, 3, 3))
    return Observations(*(column.astype(np.float32) for column in columns), np.zeros((count, 2, 0)))


@pytest.mark.parametrize("seed", range(5))
def test_emissions_equal_their_plain_formula(seed):
    rng = np.random.default_rng(seed)
    chains, seen = [random_chain(rng, 3), random_chain(rng, 4)], random_ticks(rng, 1)
    expected = []
    for chain in chains:
        for mean, weights, idle in zip(chain.states.means, chain.states.weights, chain.states.idle, strict=True):
            ratios = np.append(
                -emissions.EXTRA_HAND * idle * seen.engaged[0, :2] * seen.weights[0, LAYOUT.heading_groups], 0
            )
            for group, (columns, channel) in enumerate(zip(LAYOUT.columns, LAYOUT.channels, strict=True)):
                deviation = (seen.values[0, columns] - mean[columns]) / LAYOUT.widths[group]
                distance = deviation @ deviation - np.sum((deviation @ chain.slack[columns]) ** 2)
                ratio = max(emissions.BEST - np.log1p(distance), emissions.WORST) * seen.weights[0, group]
                missing = emissions.MISSING_HAND * (1 - seen.present[0, channel])
                ratios[channel] += LAYOUT.gains[group] * weights[group] * (ratio - missing)
            expected.append(ratios)
    found = Emissions(Chains.of(chains), LAYOUT).terms(seen)[0, :ALONG]
    np.testing.assert_allclose(found.T, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_streaming_step_finds_the_path_that_hmmlearn_decodes(seed):
    rng = np.random.default_rng(seed)
    other, chain, seen = random_chain(rng, 4), random_chain(rng, 6), random_ticks(rng, 30)
    chains = Chains.of([other, chain])
    emitted = Emissions(chains, LAYOUT)
    paths = viterbi.Paths(chains, emitted.gains)
    streamed = []
    for terms in emitted.terms(seen):
        paths.step(terms)
        streamed.append((paths.scores[-1], paths.sums[viterbi.TICKS, -1]))

    hmm = ChainHMM(chain, seen, LAYOUT, sharpening=1)
    hmm._init(None)
    log_probability, states = hmm.decode(np.arange(30)[:, None])
    inside = np.flatnonzero((states > 0) & (states <= 6))
    best = int(np.argmax([score for score, _ in streamed]))
    assert (inside[-1], len(inside)) == (best, streamed[best][1])
    assert log_probability - np.log(0.5) - 29 * np.log(viterbi.GO_ON) == pytest.approx(streamed[best][0], abs=1e-3)


def test_baum_welch_fits_the_other_takes_better_than_the_take_it_began_from():
    takes = cut_takes([(take, example("cross", take)) for take in range(3)])
    seen = Observations.joined([take.ticks for take in takes])
    hmm = ChainHMM(first := chain_of(takes[0], LAYOUT), seen, LAYOUT)
    hmm.fit(np.arange(len(seen))[:, None], [len(take.ticks) for take in takes])
    before, after = best_fits([first, hmm.chain], [ticks_of(example("cross", 9))[0]], LAYOUT)[0]
    assert after > before > 0


def test_states_are_named_by_the_contacts_around_them():
    chain = random_chain(np.random.default_rng(0), 6)
    claps = replace(chain, states=replace(chain.states, touching=np.array([0, 1, 0, 0, 1, 0])))
    apart = replace(chain, states=replace(chain.states, touching=np.zeros(6)))
    expected = ["begin", "occlusion", "middle", "middle", "occlusion", "end", *["begin"] * 3, *["end"] * 3]
    assert Chains.of([claps, apart]).parts() == expected


def test_a_run_counts_its_cycles_and_breaks_at_a_gap():
    runs, found = Runs(1), []
    for tick in range(1, 101):
        good = tick in (10, 20, 31, 41, 90)
        run = runs.extend(np.full((3, 1), 1.0 if good else -20.0), np.array([10.0]))
        found += [(run[LENGTH, 0], run[CYCLES, 0])] * good
    assert found == [(10, 1), (20, 2), (31, 3), (41, 4), (10, 1)]


@pytest.mark.parametrize(("label", "repetitions"), [("clap", 3), ("wave", 4), ("circle", 6)])
def test_the_period_of_a_repeated_movement_is_found(label, repetitions):
    tracks, (span,) = shown(label, repetitions=repetitions)
    ticks, rows = ticks_of(replace(example(label, 0), tracks=tracks))
    length, clarity = period(ticks[stroke(ticks, rows)], LAYOUT)
    assert clarity > 1
    assert length * TICK == pytest.approx((span.end - span.start) / repetitions, rel=0.12)


@pytest.mark.parametrize("label", ["cross", "spread", "pull down"])
def test_a_single_stroke_is_cut_from_its_rest_and_has_no_period(label):
    tracks, (span,) = shown(label)
    ticks, rows = ticks_of(replace(example(label, 0), tracks=tracks))
    core = stroke(ticks, rows)
    assert (core.start * TICK, core.stop * TICK) == pytest.approx((span.start, span.end), abs=0.3)
    assert period(ticks[core], LAYOUT)[1] < 1


@pytest.mark.parametrize("seed", range(5))
def test_features_do_not_depend_on_place_distance_or_how_the_camera_is_turned(seed):
    rng = np.random.default_rng(seed)
    rows = pack(shown("cross")[0])
    rows["face"] = (140, 20, 180, 60)
    moved, zoom, shift = rows.copy(), rng.uniform(0.5, 3), rng.uniform(-100, 100, 2)
    turn = np.linalg.matrix_power([[0, -1], [1, 0]], seed)
    for boxes in (moved["hands"]["box"], moved["face"]):
        corners = boxes.reshape(*boxes.shape[:-1], 2, 2) @ turn * zoom + shift
        boxes[:] = np.sort(corners, axis=-2).reshape(boxes.shape)
    moved["hands"]["size"] *= zoom
    moved["upright"] = turn
    assert observe(moved, BLOBS).values == pytest.approx(observe(rows, BLOBS).values, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_resampling_irregular_frames_recovers_a_steady_change(seed):
    times = np.append(0, np.cumsum(np.random.default_rng(seed).uniform(0.01, 0.15, 40)))
    ones = np.ones((41, 1), np.float32)
    frames = Observations(times[:, None] * np.ones(VALUES), ones * np.ones(GROUPS), ones, ones, ones)
    ticks, _ = resample(frames, times, LAYOUT)
    assert ticks.values[:, 0] == pytest.approx(TICK * np.arange(1, int(times[-1] / TICK) + 1), abs=1e-5)


def test_packed_tracks_read_back_as_they_were():
    tracks = shown("cross")[0]
    for before, after in zip(tracks, PackedTracks.of(tracks), strict=True):
        assert (after.moment.time, after.occlusion is None) == (before.moment.time, before.occlusion is None)
        for hand in before.hands:
            (twin,) = (each for each in after.hands if each.id == hand.id)
            assert (twin.side, twin.state) == (hand.side, hand.state)
            assert (*twin.box, *twin.velocity, *twin.shape) == pytest.approx((*hand.box, *hand.velocity, *hand.shape))
            assert np.array_equal(twin.silhouette, hand.silhouette)
