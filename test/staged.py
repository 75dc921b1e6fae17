"""Hard scenes made of the shared clips: two people side by side, posters, windows, a rolled camera, dots, gloves."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from pasted import frames, sign

from bimanual_ros.geometry import centre
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.teaching.training import teach

TAUGHT = ("again", "book", "help", "night", "school", "student", "walk", "want")
HALF = 440  # px, the width of each person's part of a joined picture
FARTHER = 0.65  # the farther person's scale


def recording(images):
    *most, last = frames(images)
    return [*most, replace(last, moment=replace(last.moment, last=True))]


@cache
def sign_model(data):
    pipeline = Pipeline()
    clips = ((label, recording(sign(data, label))) for label in TAUGHT)
    return teach(Example(label, "1", [each.tracks for each in pipeline.run(clip)]) for label, clip in clips)


def labels(model, images):
    return [gesture.label for gesture in Pipeline(model).gestures(recording(images))]


def performing(data, script, length):
    """`script` maps a frame to the sign that starts there. Before and between signs the picture stands still."""
    images = []
    for start, label in script.items():
        clip = sign(data, label)
        images += [images[-1] if images else clip[0]] * (start - len(images)) + clip
    return (images + [images[-1]] * length)[:length]


def side_by_side(nearer, farther, nearer_is_left):
    view = cv2.getRotationMatrix2D((320, 240), 0, FARTHER)
    middle = np.s_[:, 320 - HALF // 2 : 320 + HALF // 2]
    for near, far in zip(nearer, farther, strict=True):
        halves = [near[middle], cv2.warpAffine(far, view, (640, 480), borderMode=cv2.BORDER_REPLICATE)[middle]]
        yield np.hstack(halves if nearer_is_left else halves[::-1])


def commands(pipeline, images, nearer_is_left):
    """Each gesture's label and maker. An id counts as a person's if it was only ever given with their face."""
    results, bearers = list(pipeline.run(recording(images))), {}
    for view in (result.tracks.view for result in results):
        if view.face:
            is_nearer = (centre(view.face)[0] < HALF) == nearer_is_left
            bearers.setdefault(view.person, set()).add("nearer" if is_nearer else "farther")
    names = {person: name for person, (name, *others) in bearers.items() if person and not others}
    if len(set(names.values())) < len(names):  # someone had two ids
        names = {}
    return [(result.gesture.label, names.get(result.gesture.person)) for result in results if result.gesture]


def with_poster(images, poster, left, top):
    for image in images:
        wider = cv2.copyMakeBorder(image, 0, 0, 0, max(left + poster.shape[1] - 640, 0), cv2.BORDER_REPLICATE)
        wider[top : top + len(poster), left : left + poster.shape[1]] = poster
        yield wider


def backlit(images, brightness, window, level=255):
    for image in images:
        dim = cv2.convertScaleAbs(image, alpha=brightness)
        dim[window] = level
        yield dim


def rolled(images, degrees):
    view = cv2.getRotationMatrix2D((320, 240), -degrees, 1)
    return [cv2.warpAffine(image, view, (640, 480), borderMode=cv2.BORDER_REPLICATE) for image in images]


def with_tilted_head(images, face, degrees):
    (x, y), size = centre(face), face[2] - face[0]
    head = cv2.circle(np.zeros((480, 640, 1), bool).view(np.uint8), (round(x), round(y)), round(0.9 * size), 1, -1)
    view = cv2.getRotationMatrix2D((x, y), -degrees, 1)
    return [np.where(head, cv2.warpAffine(image, view, (640, 480)), image) for image in images]


def dotted(images, count=5000, radius=1):
    """Grey, under a fixed pattern of bright dots."""
    dots = np.zeros((480, 640), np.uint8)
    for place in np.random.default_rng(0).integers(0, (640, 480), (count, 2)).tolist():
        cv2.circle(dots, place, radius, 130, -1)
    dots = cv2.GaussianBlur(dots, (3, 3), 0.6)
    for image in images:
        grey = cv2.convertScaleAbs(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), alpha=0.7)
        yield cv2.cvtColor(cv2.add(grey, dots), cv2.COLOR_GRAY2BGR)


def mittens(person, count):
    for step in range(count):
        place = round(320 + 70 * np.sin(step / 4)), 300
        yield cv2.ellipse(person.copy(), place, (28, 40), 0, 0, 360, (40, 200, 40), -1)
