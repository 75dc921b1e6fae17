# Where a hand or an arm points.

geometry_msgs/Point origin  # m, in the optical frame; the pointing hand
geometry_msgs/Vector3 direction  # unit vector, in the optical frame
float64 uncertainty  # rad
string along  # arm (from the shoulder through the hand), or finger
string side  # left or right, the person's own
