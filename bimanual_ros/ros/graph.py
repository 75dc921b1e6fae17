"""The nodes of one process, their threads, and how they all end."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from bimanual_ros.config import Config
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.history.store import graph_folder
from bimanual_ros.ros.links import Outlet
from bimanual_ros.ros.options import Options
from bimanual_ros.sources.opening import holds_tracks
from bimanual_ros.teaching.model_file import load_model

WATCH_PERIOD = 0.05  # s between looks for silent inputs
STOP_PATIENCE = 3.0  # s that a thread gets to finish its frame
DELIVERY_PATIENCE = 6.0  # s for the subscribers to confirm the last messages; Fast DDS asks them every 3 s


class Member(Node):
    """A node, as its graph and the other nodes of its process see it."""

    config: Config

    def __init__(self, name: str, graph: "Graph") -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.graph, self.stage_name = graph, name
        self.lock = threading.RLock()

    @property
    def own_folder(self) -> Path:
        return graph_folder(self.get_namespace())

    def connect(self) -> None:
        """Called once every node of the process exists."""

    def start(self) -> None:
        """Called once every node of the process is connected."""

    def watch(self) -> None:
        """Called many times a second, whether or not frames come."""

    def apply(self, config: Config) -> None:
        """Called under the lock, before `config` becomes the node's. An InputError refuses the change."""

    def taught_labels(self) -> tuple[str, ...] | None:
        """None, except from the node that holds the model."""


class Graph:
    """Frames flow on the source's own thread, by plain calls from node to node.

    rclpy's executor rebuilds its wait set for every callback, which costs as much as a stage does,
    so it serves only what comes from other processes.
    """

    def __init__(self, options: Options, files: set[Path]) -> None:
        self.options = options
        self.files = files  # those that the nodes need to start
        self.nodes: list[Member] = []
        self.outlets: dict[str, Outlet] = {}
        self.stopping = threading.Event()
        self.resources = ExitStack()
        self.starting_model = cache(load_model)
        self.holds_tracks = cache(holds_tracks)
        self.executor = SingleThreadedExecutor()
        self._threads: list[threading.Thread] = []
        self.failure: Exception | None = None

    def start_thread(self, work: Callable[[], None]) -> None:
        """Whatever the work raises ends the process."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.failure = self.failure or error
                self.stopping.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def run(self) -> None:
        for node in self.nodes:
            self.executor.add_node(node)
            node.connect()
        for node in self.nodes:
            node.start()
        self.start_thread(self._spin)
        while not self.stopping.is_set():
            time.sleep(WATCH_PERIOD)
            for node in self.nodes:
                node.watch()
        if self.failure:
            raise self.failure

    def close(self) -> None:
        self.stopping.set()
        self.executor.create_task(lambda: None)  # ends the wait in spin_once, which wake() would only renew
        for thread in self._threads:
            thread.join(STOP_PATIENCE)
        self.resources.close()
        deadline = time.monotonic() + DELIVERY_PATIENCE
        for outlet in self.outlets.values():
            outlet.finish(deadline)
        self.executor.shutdown()
        for node in self.nodes:
            node.destroy_node()

    def _spin(self) -> None:
        while not self.stopping.is_set():
            self.executor.spin_once(timeout_sec=STOP_PATIENCE / 2)
