"""One thin rclpy node a stage. Nothing outside this package imports ROS."""
