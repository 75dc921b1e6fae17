"""Retrain in a process of its own: on a thread, training would take the interpreter's lock from the stream."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from bimanual_ros.errors import InputError

Answer = TypeVar("Answer")
_NICENESS = 10  # the stream comes first


def in_own_process(work: Callable[[], Answer]) -> Answer:
    """`work` must be picklable. The process ends with this one, however that ends, and Ctrl-C does not reach it."""
    lifeline, our_end = os.pipe()
    # `-c` would import from the working directory first. Python 3.10 has no `-P` to prevent that.
    program = f"import sys; sys.path[:] = filter(None, sys.path); from {__name__} import _serve; _serve({lifeline})"
    command = [sys.executable, "-c", program]
    same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        job = pickle.dumps(work)
        done = subprocess.run(
            command, input=job, env=same_code, capture_output=True, start_new_session=True, pass_fds=[lifeline]
        )
    except OSError as error:
        raise InputError(f"training cannot start: {error.strerror}") from None
    finally:
        os.close(lifeline)
        os.close(our_end)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise InputError(f"training failed: {cause}")
    answer: Answer | InputError = pickle.loads(done.stdout)
    if isinstance(answer, InputError):
        raise answer
    return answer


def _serve(lifeline: int) -> None:
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    os.nice(_NICENESS)
    parent, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer = pickle.load(sys.stdin.buffer)()
    except InputError as error:
        answer = error
    parent.write(pickle.dumps(answer))


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written, so this returns when the parent's end closes
    os._exit(1)
