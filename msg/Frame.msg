# A picture on its way to segmentation, when that runs in another process than the camera.

Moment moment  # which frame this is
sensor_msgs/Image image  # bgr8, with the capture time and optical frame in its header
Calibration[<=1] calibration  # the camera's, when it is known
sensor_msgs/Image[<=1] depth  # 16UC1 (mm) or 32FC1 (m), aligned to the image
string depth_fault  # why the depth topic gave none for this frame
