"""One thin rclpy node a stage. Outside this package, only the behaviour tree imports ROS."""
