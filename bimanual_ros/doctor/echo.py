"""`echo.py TOPIC SECONDS send|hear`: one end of the middleware's test. Prints its name and whether it heard."""

import sys
import time


def main(topic: str, seconds: str, role: str) -> None:
    import rclpy
    from rclpy.utilities import get_rmw_implementation_identifier

    from bimanual_ros.msg import Box

    rclpy.init(args=[])
    node = rclpy.create_node(f"{topic.strip('/')}_{role}", start_parameter_services=False, enable_rosout=False)
    heard: list[object] = []
    publisher = node.create_publisher(Box, topic, 1) if role == "send" else None
    if not publisher:
        node.create_subscription(Box, topic, lambda message: heard.append(message), 1)
    deadline = time.monotonic() + float(seconds)
    try:
        while not heard and time.monotonic() < deadline:
            if publisher:
                publisher.publish(Box())
            rclpy.spin_once(node, timeout_sec=0.05)
    finally:
        node.destroy_node()
        rclpy.try_shutdown()
    print(get_rmw_implementation_identifier(), bool(heard))


if __name__ == "__main__":
    main(*sys.argv[1:])
