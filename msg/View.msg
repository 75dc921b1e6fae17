# What a frame says beside the hands.

string detector  # its name, such as learned, skin or threshold
uint32 width  # px
uint32 height  # px
float64[4] upright  # 2 x 2 by rows, no unit: turns a direction in the frame into one in the upright, level, unmirrored picture
float64[6] camera_motion  # 2 x 3 by rows, px to px: takes a still point from the last frame to this one
Box[<=1] face  # px; the operator's, when it is known
string hand_kind  # what a hand's shape holds: landmarks, blobs, or a description in JSON
uint32 person  # the operator's id; 0 when unknown
Calibration[<=1] calibration  # the camera's, when it is known
DepthReading[] depths  # of the face and hands, as far as a depth image shows them
string depth_fault  # why the depth that was given yields nothing
