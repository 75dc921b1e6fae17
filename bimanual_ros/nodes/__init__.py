"""One thin rclpy node a stage, the recorder of a replay, and the program that runs them."""
