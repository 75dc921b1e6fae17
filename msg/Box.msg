# A rectangle in the camera's own full frame.

float64 x0  # px, left
float64 y0  # px, top
float64 x1  # px, right
float64 y1  # px, bottom
