# A picture on its way to segmentation, when that runs in another process than the camera.

Moment moment  # which frame this is
sensor_msgs/Image image  # bgr8, with the capture time and optical frame in its header
