import cv2

from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline

pipeline = Pipeline("gestures.model", Config(hidden_time=1.0), postures=True)
video = cv2.VideoCapture("session.mp4")
while (image := video.read()[1]) is not None:
    result = pipeline.feed(image, time=video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    if result and result.gesture:  # no result for a time that has already passed
        print(result.gesture.label, [hand.side for hand in result.tracks.hands], result.postures.held)
