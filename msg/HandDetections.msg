# The operator's hands in one frame.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
View view  # the frame's size and motion
HandDetection[] hands  # at most two; hands that touch may be a single blob
bool repeated  # true when the frame was not looked at, and the hands are those of the last one that was
