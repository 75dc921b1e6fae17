# The tracked hands: one message a frame, also when there is none.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
View view  # the frame's size and motion
HandTrack[] hands  # at most two
bool occlusion_alarm  # true when the rectangles are predicted to meet
Box[<=1] occlusion  # px; around both hands, while they touch or overlap
