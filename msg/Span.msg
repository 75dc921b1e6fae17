# The line between the two hands at a gesture's end, and its change since the gesture's start.

float64 length  # m, from centre to centre
float64 length_change  # m
float64 angle  # rad; 0 when level, positive when the person's left hand is lower
float64 angle_change  # rad; positive counter-clockwise as the person sees it, and not wrapped
string method  # of the lengths: depth, or size (of the hands)
