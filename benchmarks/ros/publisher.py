"""Stands for a robot's camera driver: `publisher.py VIDEO TOPIC reliable|best_effort` plays a video once."""

import sys
import time

import rclpy
from common import RATE
from rclpy.qos import QoSProfile, ReliabilityPolicy
from running import until
from sensor_msgs.msg import Image

from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.conversion import to_image
from bimanual_ros.sources.opening import open_source


def main(video, topic, reliability):
    rclpy.init(args=[])
    qos = QoSProfile(depth=5, reliability=ReliabilityPolicy[reliability.upper()])
    publisher = rclpy.create_node("driver").create_publisher(Image, topic, qos)
    until(publisher.get_subscription_count)
    start = time.time_ns() + 10**9 // 2
    with open_source(video) as source:
        for index, frame in enumerate(source):
            stamp = start + index * 10**9 // RATE
            time.sleep(max(stamp - time.time_ns(), 0) / 1e9)
            publisher.publish(to_image(frame.image, Moment(0, 0, 0.0, stamp)))
    time.sleep(0.5)


if __name__ == "__main__":
    main(*sys.argv[1:])
