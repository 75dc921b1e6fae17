# Where a person is.

geometry_msgs/Point point  # m, in the optical frame
float64 uncertainty  # m; one standard deviation, mostly along the line of sight
string method  # depth, or size (of the face and hands)
string part  # face: its centre; or hand: midway between the hands, when no face is known
