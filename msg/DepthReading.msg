# What the depth image says of the operator's face, or of one of their hands.

string part  # face or hand
float64 x  # px, of its box's centre
float64 y  # px
float64 depth  # m along the optical axis
