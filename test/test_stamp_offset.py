import numpy as np
import pytest

from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.stamp_offset import StampOffset

CAPTURES = 1000 + np.arange(300) / 30  # s


def offsets(stamps, arrivals):
    """The offset in seconds after each frame."""
    offset, found = StampOffset(), []
    for stamp, arrival in zip(stamps, arrivals, strict=True):
        offset.observe(round(stamp * SECOND), round(arrival * SECOND))
        found.append(offset.nanoseconds / SECOND)
    return np.array(found)


@pytest.mark.parametrize("early", [0.4, 0.95, 10, -10, 900])
def test_a_steady_offset_is_found_in_about_a_second_despite_jitter(early):
    arrivals = np.maximum.accumulate(CAPTURES + np.random.default_rng(0).uniform(0, 0.08, 300))
    assert offsets(CAPTURES - early, arrivals)[36:] == pytest.approx(early, abs=0.05)


def test_an_ordinary_delay_is_no_offset():
    assert not offsets(CAPTURES, CAPTURES + 0.2).any()


@pytest.mark.parametrize("early", [0, 0.95])
@pytest.mark.parametrize("catching_up", [1.5, 100])
def test_frames_that_were_held_up_do_not_change_it(early, catching_up):
    released = 1005 + (CAPTURES - 1002) / catching_up
    arrivals = np.where(CAPTURES < 1002, CAPTURES, np.maximum(CAPTURES, released))
    assert offsets(CAPTURES - early, arrivals)[36:] == pytest.approx(early)


@pytest.mark.parametrize("after", [0, 0.4, -10])
def test_it_follows_a_driver_that_restarts_with_another_offset(after):
    found = offsets(CAPTURES - np.where(CAPTURES < 1005, 0.95, after), CAPTURES)
    assert (found[149], found[200]) == pytest.approx((0.95, after))
