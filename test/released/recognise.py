from bimanual_ros.pipeline import Pipeline

for gesture in Pipeline("gestures.model").gestures("session.mp4"):
    print(gesture.label, gesture.confidence, gesture.start, gesture.end)
