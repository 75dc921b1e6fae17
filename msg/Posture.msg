# A hand takes a shape, or leaves it.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
string side  # left or right, the person's own
string label  # as taught; or open, fist or pointing, which need no teaching
bool held  # true when the hand takes the shape, false when it leaves it
Box box  # px; where the hand last showed the shape
