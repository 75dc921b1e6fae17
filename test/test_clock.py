from itertools import pairwise

import numpy as np
import pytest
from recordings import EPOCH

from bimanual_ros.sources.clock import SECOND, SourceTime, StreamClock


def moments(times, clock=None):
    clock = clock or StreamClock()
    return [clock.moment(EPOCH + round(time * SECOND), index * SECOND // 10) for index, time in enumerate(times)]


def test_zero_stamps_give_way_to_the_arrival_time_and_that_is_said_once(caplog):
    clock = StreamClock()
    assert [clock.moment(0, EPOCH + n * SECOND // 4).time for n in range(3)] == [0, 0.25, 0.5]
    assert caplog.messages == ["the images' stamps are zero; using their arrival time"]


def test_stamps_that_never_advance_give_way_to_the_arrival_time(caplog):
    assert [moment.time for moment in moments([5] * 14)[-3:]] == [0, 0.1, 0.2]
    assert "do not advance" in caplog.text


def test_a_repeated_or_slightly_earlier_stamp_costs_only_that_frame():
    clock = StreamClock()
    kept = [moment for moment in moments([0, 0.1, 0.1, 0.2, 0.15, 0.3], clock) if moment]
    assert [(moment.sequence, moment.time) for moment in kept] == [(0, 0), (1, 0.1), (2, 0.2), (3, 0.3)]
    assert len({moment.stream for moment in kept}) == 1
    assert clock.dropped == 2


@pytest.mark.parametrize(("jump", "source_time"), [(-30, 0.2), (60, 60)])
def test_a_jump_starts_a_new_stream_while_the_source_time_goes_on(jump, source_time):
    played, timeline = moments([0, 0.1, jump, jump + 0.1]), SourceTime()
    assert played[1].stream != played[2].stream == played[3].stream
    assert (played[2].sequence, played[2].time) == (0, 0)
    times = [timeline.origin(moment) + moment.time for moment in played]
    assert times == pytest.approx([0, 0.1, source_time, source_time + 0.1])


def test_two_clocks_never_share_a_stream():
    assert moments([0])[0].stream != moments([0])[0].stream


def test_whatever_the_stamps_time_moves_forward_within_a_stream():
    steps = np.random.default_rng(0).choice([0.03, 0.03, 0.03, 0, -0.1, -5, 0.9, 7], 2000)
    kept = [moment for moment in moments(steps.cumsum()) if moment]
    assert len(kept) > 1000
    for before, after in pairwise(kept):
        if before.stream == after.stream:
            assert 0 < after.time - before.time <= 1.000001
            assert after.sequence == before.sequence + 1
