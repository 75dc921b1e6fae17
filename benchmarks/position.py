"""Errors of positions and rays. docs/position.md says where the recordings come from.

python benchmarks/position.py generated
python benchmarks/position.py faces CALISCOPE/tests/sessions/NAME...
python benchmarks/position.py finger HANDPOSE3D
"""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from known_person import Camera, Person, degrees_between, unit, watch

from bimanual_ros.config import Config
from bimanual_ros.geometry import centre
from bimanual_ros.locating.body import landmark_pixels
from bimanual_ros.locating.optics import Optics
from bimanual_ros.locating.pointing import STRAIGHT_FINGER, finger_direction
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.postures.rules import finger_extensions
from bimanual_ros.records.calibration import Calibration

PEOPLE = 60  # at each distance
FRAMES = 8


def report(name, errors, limit, unit_name):
    errors = np.array(errors)
    if len(errors):
        median, high, within = np.median(errors), np.percentile(errors, 90), np.mean(errors <= limit)
        print(f"{name}: n {len(errors)}, median {median:.1f}, 90th {high:.1f} {unit_name}; {within:.0%} within {limit}")


def generated():
    """Bodies, sensors and landmarks each err by what docs/position.md lists."""
    random, camera = np.random.default_rng(0), Camera()

    def sensor(depth, bias):
        noisy = depth + bias * depth**2 + random.normal(0, 0.004, depth.shape) * depth**2
        return (np.where(random.random(depth.shape) < 0.2, 0, noisy) * 1000).astype(np.uint16)

    for distance in (1, 2, 3, 4):
        errors = defaultdict(list)
        while len(errors["ray by size"]) < PEOPLE:
            face = np.array([random.uniform(-0.1, 0.1), random.uniform(-0.1, 0), 1]) * distance
            aside, down = np.radians([random.uniform(0, 90), random.uniform(-20, 50)])
            side, sign = [("left", 1), ("right", -1)][random.integers(2)]
            direction = np.array([sign * np.sin(aside) * np.cos(down), np.sin(down), -np.cos(aside) * np.cos(down)])
            person = Person(tuple(face), scale=random.normal(1, 0.06))
            person.pointing(side, direction, reach=random.normal(0.6, 0.04))
            points = person.hands[side]
            middle = points.mean(axis=0)
            misread = cv2.Rodrigues(random.normal(0, np.radians((20, 20, 4))))[0] * random.normal(1, 0.08)
            person.hands[side] = middle + random.normal(0, 0.03, 3) + (points - middle) @ misread
            if (abs(camera.pixels(middle) / camera.size - 0.5) > 0.5).any():
                continue
            depth, biased = (sensor(camera.depth(person), bias) for bias in (0, random.normal(0, 0.003)))
            for name, given in (
                ("depth", lambda _, depth=depth: depth),
                ("biased depth", lambda _, depth=biased: depth),
                ("size", None),
            ):
                gesture = watch([person] * FRAMES, camera, depth=given)
                error = np.linalg.norm(gesture.position.point - face)
                errors[f"position by {name}"].append(100 * error / (1 if given else np.linalg.norm(face)))
                errors[f"ray by {name}"].append(
                    degrees_between(gesture.ray.direction, direction) if gesture.ray else 180
                )
        for name, values in errors.items():
            limits = (15, "degrees") if "ray" in name else (5, "cm") if "depth" in name else (15, "%")
            report(f"{distance} m, {name} ({values.count(180)} absent)", values, *limits)


def tracked(video, calibration, shrink=1, rotation=0):
    """Each frame's tracks and operator. A shrunk picture in a frame of the same size shows all that much farther."""
    width, height = calibration.width, calibration.height
    matrix = np.array([[calibration.fx, 0, calibration.cx], [0, calibration.fy, calibration.cy], [0, 0, 1]])
    farther = matrix @ np.diag([1 / shrink, 1 / shrink, 1])
    maps = cv2.initUndistortRectifyMap(matrix, np.array(calibration.distortion), None, matrix, (width, height), 5)
    pipeline = Pipeline(config=Config(rotation=rotation), calibration=replace(calibration, distortion=()))
    with pipeline.open(video) as frames:
        for frame in frames:
            image = cv2.GaussianBlur(cv2.remap(frame.image, *maps, cv2.INTER_LINEAR), (0, 0), 0.3 * shrink)
            image = cv2.warpPerspective(image, farther @ np.linalg.inv(matrix), (width, height), borderValue=(90,) * 3)
            yield pipeline.step(replace(frame, image=image)).tracks, pipeline.operator()


def triangulated(sights, poses):
    """The point nearest to the cameras' lines of sight, and its greatest distance from one."""
    lines = [(-turn.T @ shift, unit(turn.T @ sight)) for sight, (turn, shift) in zip(sights, poses, strict=True)]
    across = [np.eye(3) - np.outer(way, way) for _, way in lines]
    point = np.linalg.solve(sum(across), sum(each @ start for each, (start, _) in zip(across, lines, strict=True)))
    return point, max(np.linalg.norm(each @ (point - start)) for each, (start, _) in zip(across, lines, strict=True))


def lens(size, matrix, distortion):
    (fx, _, cx), (_, fy, cy), _ = matrix
    return Calibration(*size, fx, fy, cx, cy, tuple(distortion))


def faces(*sessions):
    """The truth is where three or four cameras' lines of sight to the face meet, to within 6 cm."""
    errors, signed, faceless = defaultdict(list), defaultdict(list), Counter()
    for session in map(Path, sessions):
        cameras = list(tomllib.loads((session / "camera_array.toml").read_text())["cameras"].values())
        poses = [(np.array(each["rotation"]), np.array(each["translation"])) for each in cameras]
        poses = [(turn if turn.size == 9 else cv2.Rodrigues(turn)[0], shift) for turn, shift in poses]

        def play(shrink, session=session, cameras=cameras):
            return zip(
                *(
                    tracked(
                        session / f"calibration/extrinsic/cam_{each['cam_id']}.mp4",
                        lens(each["size"], each["matrix"], each["distortions"]),
                        shrink,
                        each["rotation_count"] % 4 * 90,
                    )
                    for each in cameras
                ),
                strict=False,
            )

        runs = {shrink: list(play(shrink)) for shrink in (1, 2, 3)}
        for index, views in enumerate(runs[1]):
            seeing = [number for number, (tracks, _) in enumerate(views) if tracks.view.face]
            if len(seeing) < 3:
                continue
            sights = [Optics(views[number][0].view).sight(centre(views[number][0].view.face)) for number in seeing]
            point, miss = triangulated(sights, [poses[number] for number in seeing])
            for (shrink, run), number in product(runs.items(), seeing if miss < 0.06 else ()):
                truth = (poses[number][0] @ point + poses[number][1]) * (1, 1, shrink)
                found, distance = run[index][number][1].position, np.linalg.norm(truth)
                name = f"{'as recorded' if shrink == 1 else 'shrunk'}, {int(distance)} to {int(distance) + 1} m"
                if found and found.part == "face":
                    errors[name].append(100 * np.linalg.norm(found.point - truth) / distance)
                    signed[name].append(found.point[2] / truth[2])
                else:
                    faceless[name] += 1
    for name in sorted(errors):
        report(
            f"{name} (bias {np.median(signed[name]) - 1:+.0%}, {faceless[name]} with no face)", errors[name], 15, "%"
        )


def finger(folder):
    """The truth is the index finger's knuckle and tip, triangulated from both cameras' landmarks."""
    folder = Path(folder)

    def numbers(name):
        text = (folder / "camera_parameters" / name).read_text().partition("#")[0]
        return np.array(re.findall(r"-?\d+\.\d+", text), float)

    lenses = [lens((720, 720), each[:9].reshape(3, 3), ()) for each in map(numbers, ("c0.dat", "c1.dat"))]
    poses = [(each[:9].reshape(3, 3), each[9:]) for each in map(numbers, ("rot_trans_c0.dat", "rot_trans_c1.dat"))]
    errors = []
    for views in zip(*(tracked(folder / f"media/cam{n}_test.mp4", lenses[n]) for n in (0, 1)), strict=False):
        frames = [tracks for tracks, _ in views]
        hands = [[hand for hand in tracks.hands if not hand.missed] for tracks in frames]
        if any(
            len(each) != 1 or finger_extensions(each[0].shape.reshape(-1, 3))[0] < STRAIGHT_FINGER for each in hands
        ):
            continue
        sights = [
            Optics(t.view).at_unit_depth(landmark_pixels(h[0], t.view)) for t, h in zip(frames, hands, strict=True)
        ]
        (knuckle, first_miss), (tip, second_miss) = (triangulated([each[n] for each in sights], poses) for n in (5, 8))
        if max(first_miss, second_miss) < 0.15 * np.linalg.norm(tip - knuckle):
            for tracks, (hand,), (turn, _) in zip(frames, hands, poses, strict=True):
                errors.append(
                    degrees_between(finger_direction(hand, tracks, Optics(tracks.view)), turn @ (tip - knuckle))
                )
    report("a straight index finger, in single frames", errors, 15, "degrees")


if __name__ == "__main__":
    {"generated": generated, "faces": faces, "finger": finger}[sys.argv[1]](*sys.argv[2:])
