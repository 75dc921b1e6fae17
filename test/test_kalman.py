import numpy as np
import pytest

from bimanual_ros.tracking.kalman import JERK_DENSITY, MEASUREMENT_VARIANCE, KinematicFilter
from bimanual_ros.tracking.rectangle import Rectangle


def full_matrix(upper):
    xx, xv, xa, vv, va, aa = upper
    return np.array([[xx, xv, xa], [xv, vv, va], [xa, va, aa]])


def transition(step):
    return np.array([[1, step, step**2 / 2], [0, 1, step], [0, 0, 1]])


def integrated_jerk(step, slices=2000):
    effects = np.array([transition(t)[:, 2] for t in (np.arange(slices) + 0.5) * step / slices])
    return JERK_DENSITY * effects.T @ effects * step / slices


@pytest.mark.parametrize("seed", range(3))
def test_the_filter_is_the_matrix_kalman_filter_at_irregular_steps(seed):
    rng = np.random.default_rng(seed)
    fast = KinematicFilter([0.0])
    state, covariance = np.zeros(3), full_matrix(fast.covariance)
    for step, measured in zip(rng.uniform(0.01, 0.2, 12), rng.normal(size=12), strict=True):
        fast.predict(step)
        fast.correct([measured])
        state = transition(step) @ state
        covariance = transition(step) @ covariance @ transition(step).T + integrated_jerk(step)
        gain = covariance[0] / (covariance[0, 0] + MEASUREMENT_VARIANCE)
        state, covariance = state + gain * (measured - state[0]), covariance - np.outer(gain, covariance[0])
    assert [*fast.position, *fast.velocity, *fast.acceleration] == pytest.approx(state, rel=1e-4)
    assert full_matrix(fast.covariance) == pytest.approx(covariance, rel=1e-4)


def test_a_constant_acceleration_is_followed_without_lag():
    falling = KinematicFilter([0.0])
    for time in np.arange(1, 61) / 30:
        falling.predict(1 / 30)
        falling.correct([5 * time**2])
    assert (falling.velocity[0], falling.acceleration[0]) == pytest.approx((20, 10), rel=1e-3)
    assert falling.ahead(0.1) == pytest.approx([5 * 2.1**2], rel=1e-3)


def test_a_rectangle_moves_and_grows_with_the_camera():
    rectangle = Rectangle((10, 20, 30, 60))
    rectangle.follow_camera([[2, 0, 5], [0, 2, -5]])
    assert rectangle.box == (25, 35, 65, 115)
    assert rectangle.centre_velocity == (0, 0)


def test_a_new_filter_takes_up_a_hands_speed_within_two_frames():
    hand = KinematicFilter([0.0])
    for frame in (1, 2):
        hand.predict(1 / 30)
        hand.correct([3 * frame / 30])
    assert hand.velocity == pytest.approx([3], rel=0.1)
