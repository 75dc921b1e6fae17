# A frame of a replay has passed every stage, so the camera may send another.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
