"""Whether there is anything to recognise, and whether the settings suit it."""

from collections.abc import Generator, Iterator
from pathlib import Path

from bimanual_ros.config import Config
from bimanual_ros.doctor.findings import Finding, fault, ok, warning
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import MODEL_NAME
from bimanual_ros.history.store import graph_folder
from bimanual_ros.overlay.lettering import font_for
from bimanual_ros.pipeline import Pipeline


def check_model(config: Config, namespace: str) -> Generator[Finding, None, Pipeline | None]:
    """Returns a pipeline for the other checks: with the model if that can be used, and None for bad settings."""
    path = Path(config.graph.model).expanduser() if config.graph.model else graph_folder(namespace) / MODEL_NAME
    try:
        bare = Pipeline(config=config.replace(wake_gesture="", always_armed=(), gesture_strictness=()))
    except InputError as error:
        yield fault("settings", str(error), "Mend that setting or its file; docs/settings.md describes each.")
        return None
    is_used = bool(config.graph.model) or path.exists()
    try:
        pipeline = Pipeline(path if is_used else None, config)
    except InputError as error:
        remedy = (
            "Name a file that `bimanual train` or `teach` wrote, and settings that suit it. "
            "`bimanual gestures MODEL --restore` undoes a model's last change."
        )
        yield fault("model", str(error), remedy)
        return bare
    yield from check_labels(pipeline.labels, str(path) if is_used else "built in")
    return pipeline


def check_labels(labels: tuple[str, ...], whose: str) -> Iterator[Finding]:
    if not labels:
        remedy = (
            "Turn on the ready-made ones (--builtin all, builtin:=all), run `bimanual teach LABEL`, or name a --model."
        )
        yield warning("model", "no gesture is taught or turned on, so hands are only tracked", remedy)
        return
    yield ok("model", f"{whose}: {', '.join(labels)}")
    if lacking := [label for label in labels if not label.isascii() and not font_for(label)]:
        remedy = "Install Pillow, fontconfig and a font with those letters, such as fonts-noto or fonts-noto-cjk."
        yield warning("labels", f"no font can draw {', '.join(lacking)}, so pictures show codes", remedy)


def check_detector(pipeline: Pipeline) -> Iterator[Finding]:
    """As any first run does, this fetches the networks."""
    try:
        name = pipeline.load_detector().settings.detector
    except InputError as error:
        yield fault("detector", str(error), "Mend what it names; docs/detectors.md says what each detector needs.")
    else:
        yield ok("detector", f"{name}, loaded")
