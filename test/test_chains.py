"""The numeric kernels of the default scorer, against their plain formulas and against enumeration."""

import pickle
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from performances import example, shown, tracks_of

from bimanual_ros.features.blobs import BLOBS
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import TRAJECTORY, Layout, Observations, layout_for, observe
from bimanual_ros.features.packed import PackedTracks, pack
from bimanual_ros.features.ticks import TICK, Motion, resample
from bimanual_ros.recognition.chains import emissions, viterbi
from bimanual_ros.recognition.chains.background import background_for
from bimanual_ros.recognition.chains.chains import Chain, Chains, States
from bimanual_ros.recognition.chains.estimation import parts
from bimanual_ros.recognition.chains.motion import ASPECTS, Aligned, compare
from bimanual_ros.recognition.chains.periods import period
from bimanual_ros.recognition.chains.runs import Run
from bimanual_ros.recognition.chains.takes import ticks_with_motion
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.parts import RARITY, part_messages
from bimanual_ros.recognition.strokes import stroke, ticks_of
from bimanual_ros.records.segments import PARTS
from bimanual_ros.scenes.gestures import key, symmetric
from bimanual_ros.scenes.performance import perform

LAYOUT = layout_for(BLOBS)
VALUES, GROUPS = len(LAYOUT.group_of_value), len(LAYOUT.widths)


def random_chain(rng, length, layout=LAYOUT):
    means = rng.normal(0, 0.08, (length, len(layout.group_of_value)))
    means[::2, -1] = 1  # the hands are apart
    columns = means, rng.uniform(0.9, 1, (length, len(layout.groups))), rng.random((length, 2))
    states = States(*(column.astype(np.float32) for column in columns), parts(np.zeros(length, bool)))
    return Chain(states, 2 * length, 0, False)


def random_ticks(rng, count, layout=LAYOUT):
    values = rng.normal(0, 0.08, (count, len(layout.group_of_value)))
    columns = values, *(rng.random((count, width)) for width in (len(layout.groups), 3, 3))
    return Observations(*(column.astype(np.float32) for column in columns), np.zeros((count, 2, 0)))


@pytest.mark.parametrize("kind", [BLOBS, LANDMARKS], ids=lambda kind: kind.name)
@pytest.mark.parametrize("seed", range(3))
def test_emissions_equal_their_plain_formula(seed, kind):
    rng, layout = np.random.default_rng(seed), layout_for(kind)
    chains, seen = [random_chain(rng, 3, layout), random_chain(rng, 4, layout)], random_ticks(rng, 1, layout)
    hand_gain, expected = layout.gains[layout.channels == 0].sum(), []
    for chain in chains:
        for mean, weights, idle in zip(chain.states.means, chain.states.weights, chain.states.idle, strict=True):
            hands = layout.heading_groups
            wrong = weights[hands] * (1 - seen.present[0, :2]) + idle * seen.engaged[0, :2] * seen.weights[0, hands]
            ratios = np.append(-emissions.WRONG_HANDS * hand_gain * wrong, 0)
            common = (
                background_for(layout).discounts(np.array([mean, seen.values[0]]) / layout.value_widths).sum(axis=0)
            )
            for group, (columns, channel) in enumerate(zip(layout.columns, layout.channels, strict=True)):
                deviation = (seen.values[0, columns] - mean[columns]) / layout.widths[group]
                ratio = np.log(1 / (1 + deviation @ deviation) + emissions.MISREAD) - common[group]
                ratio += emissions.BEST - emissions.STEADY * kind.steady
                ratios[channel] += layout.gains[group] * weights[group] * seen.weights[0, group] * ratio
            expected.append(
                ratios * (emissions.STEADY_GAIN if kind.steady else 1) / (chain.states.weights @ layout.gains).mean()
            )
    found = emissions.Emissions(Chains.of(chains), layout).terms(seen.values / layout.value_widths, seen)[0]
    np.testing.assert_allclose(found.T, expected, atol=1e-4)


def test_keeping_still_is_commoner_than_moving_briskly_sideways():
    values = np.zeros((2, VALUES), np.float32)
    values[1, LAYOUT.headings] = 0.85, 0, 0.85, 0
    still, brisk = background_for(LAYOUT).discounts(values / LAYOUT.value_widths)[:, LAYOUT.heading_groups]
    assert (still > 0).all() and (brisk < 0).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_streaming_step_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    paths, fits = viterbi.Paths(Chains.of([random_chain(rng, 3), random_chain(rng, 4)])), rng.normal(0, 0.6, (8, 7))
    end_fits = paths.advance(fits.astype(np.float32))

    def score(entries):
        own = fits[:, 3:]
        stays = [
            own[tick, state] for state, (start, stop) in enumerate(pairwise(entries)) for tick in range(start + 1, stop)
        ]
        staying = sum(viterbi.STAY_MISFIT * min(fit - viterbi.FAIR_FIT, 0) - viterbi.STAY_COST for fit in stays)
        steps = np.diff(entries).tolist()
        return (
            own[entries, range(4)].sum()
            + staying
            - viterbi.HURRY_COST * steps.count(0)
            - viterbi.BRISK_COST * steps.count(1)
        )

    allowed = (
        each for each in combinations_with_replacement(range(8), 4) if each[-1] == 7 and max(map(each.count, each)) <= 2
    )
    best = max(allowed, key=score)
    assert 4 * end_fits[-1, 1] == pytest.approx(score(best), abs=1e-4)
    assert paths.trace(1, 0) == [len(fits) - 1 - tick for tick in best]


def test_where_all_states_fit_alike_a_path_takes_as_long_as_its_example():
    paths = viterbi.Paths(Chains.of([random_chain(np.random.default_rng(0), 6)]))
    paths.advance(np.full((30, 6), 0.6, np.float32))
    assert np.diff(paths.trace(0, 0)).tolist() == [-2] * 5


@pytest.mark.parametrize("seed", range(5))
def test_motion_is_compared_without_what_stays_the_same(seed):
    rng = np.random.default_rng(seed)
    states = random_chain(rng, 8).states
    states = replace(states, means=10 * states.means, weights=np.ones_like(states.weights))
    elsewhere = np.zeros(VALUES, np.float32)
    for columns in (LAYOUT.find(BLOBS.groups[0])[1], LAYOUT.find(TRAJECTORY)[1]):
        elsewhere[columns] = rng.normal(0, 3, len(columns))

    def compared(values):
        both = np.array([values, states.means])[:, None] / LAYOUT.value_widths
        found = compare(Aligned(both, states.weights[None]), LAYOUT)
        kept = [ASPECTS.index(aspect) for aspect in ("shape", "trajectory")]
        agreement, mismatch = (each.sum(axis=(0, 1, 2))[kept] for each in (found.agreement, found.mismatch))
        return agreement, mismatch, found.stillness[0, kept]

    assert np.array(compared(states.means + elsewhere)) == pytest.approx(np.array([[1, 1], [0, 0], [0, 0]]), abs=0.05)
    assert compared(elsewhere - states.means)[0] == pytest.approx([-1, -1], abs=0.05)
    agreement, mismatch, stillness = compared(np.tile(elsewhere, (8, 1)))
    assert (*agreement, *mismatch) == pytest.approx((0, 0, 1, 1), abs=0.06) and stillness.min() > 2


@pytest.mark.parametrize("seed", range(5))
def test_a_parts_message_is_that_of_enumeration(seed):
    rng = np.random.default_rng(seed)
    evidence, shares = rng.normal(0, 3, 6), rng.dirichlet(np.ones(6))
    chance, seen = np.exp(-RARITY * shares), np.exp(evidence)
    assert part_messages(evidence, shares) == pytest.approx(np.log(seen / (chance * seen + 1 - chance)))


def test_parts_that_fit_cannot_make_up_for_one_that_is_missing():
    evidence, shares = np.array([30.0, 30.0, -9.0]), np.full(3, 1 / 3)
    assert part_messages(evidence, shares).sum() < 0 < evidence.sum()
    assert part_messages(np.zeros(1), np.zeros(1)) == pytest.approx(0)


@pytest.mark.parametrize(
    ("touching", "expected"),
    [
        ("001001000", "bbommoeee"),
        ("000000000", "bbbmmmeee"),
        ("111111111", "bbboooeee"),
        ("000000111", "bbbbbbeee"),
    ],
)
def test_states_are_divided_by_the_contacts_around_them(touching, expected):
    assert "".join(PARTS[part][0] for part in parts(np.array([*touching]) == "1")) == expected


def test_evidence_grows_over_a_run_of_cycles_and_starts_afresh_after_a_break():
    run = Run()
    first, second, third, after_break = (run.extend(end - 1, end, 0.0) for end in (1, 2, 3, 6))
    assert after_break == first == 0 < second < third


@pytest.mark.parametrize("step", [1, 2, 7])
def test_motion_does_not_depend_on_how_the_ticks_are_gathered(step):
    layout = layout_for(LANDMARKS)
    ticks, motion = random_ticks(np.random.default_rng(0), 20, layout), Motion(layout)
    pieces = Observations.joined([motion.added(ticks[start : start + step]) for start in range(0, 20, step)])
    whole = Motion(layout).added(ticks)
    np.testing.assert_allclose(
        np.hstack([pieces.values, pieces.weights]), np.hstack([whole.values, whole.weights]), atol=1e-6
    )


def test_a_trajectory_follows_the_hand():
    ticks, rows = ticks_with_motion(example("spread", 0))
    core, hands = stroke(ticks, rows), rows["hands"]
    across = ticks.values[:, LAYOUT.find(TRAJECTORY)[1][::2]]
    true = hands["box"][..., ::2].mean(axis=-1) / np.median(hands["size"][core])
    assert across[core.stop] - across[core.start] == pytest.approx(true[core.stop] - true[core.start], rel=0.2)


@pytest.mark.parametrize("heights", [(-1.4, 0.6), (0.6, -1.4)], ids=["down", "up"])
def test_a_gesture_that_only_rises_or_sinks_is_not_cut_off_as_the_way_to_rest(heights):
    performance = perform([symmetric("push", 1.0, *(key(-1.2, height) for height in heights))], 1)
    ticks, rows = ticks_of(replace(example("spread", 0), tracks=tracks_of(performance)))
    core, (span,) = stroke(ticks, rows), performance.spans
    assert min(core.stop * TICK, span.end) - max(core.start * TICK, span.start) > 0.7 * (span.end - span.start)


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


def test_a_kind_that_came_from_another_process_finds_its_groups():
    sent = pickle.loads(pickle.dumps(LANDMARKS))
    assert sent.groups[0] is not LANDMARKS.groups[0]
    assert len(Layout(LANDMARKS).find(sent.groups[0])[0]) == 2  # one for each hand


@pytest.mark.parametrize("seed", range(3))
def test_the_way_down_is_cut_off_a_take_that_starts_with_the_hands_raised(seed):
    tracks, (span,) = shown("spread", seed=seed)
    late = [frame for frame in tracks if frame.moment.time >= span.start - 0.1]
    end = stroke(*ticks_of(Example("spread", "late", late))).stop * TICK + late[0].moment.time
    assert span.end - 0.2 < end < span.end + 0.45
