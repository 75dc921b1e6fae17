from pathlib import Path

from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.teaching.model_file import save_model
from bimanual_ros.teaching.review import review
from bimanual_ros.teaching.training import teach

if __name__ == "__main__":
    model = teach(list(track_examples(find_clips("examples"))))
    save_model(model, Path("gestures.model"))
    print(model.labels, [finding.text for finding in review(model)])
