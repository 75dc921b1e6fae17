# A camera's intrinsics, for the images as they come. It serves any resolution of the same proportions.

uint32 width  # px, of the picture that it describes; 0 for the frame's own
uint32 height  # px
float64 fx  # px
float64 fy  # px
float64 cx  # px
float64 cy  # px
float64[] distortion  # OpenCV's coefficients, no unit
bool fisheye  # true when they are those of the equidistant model
