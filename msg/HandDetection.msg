# A hand in one frame, without identity.

Box box  # px
float64 size  # px; about wrist to fingertip of the flat hand
float64 score  # 0 to 1
float64 right_evidence  # log odds that this is the person's right hand; 0 when unknown
bool measured  # false when carried from the last frame by optical flow
int64 trail  # id that stays while the detector follows the same pixels; 0 when it does not follow
float32[] shape  # learned detector: 21 landmarks x (x, y, z), in hand sizes; others: geometric features
uint8[] silhouette  # 32 x 32 by rows, 0 to 255; empty under the learned detector
uint8[] appearance  # 112 levels, 0 to 255, of a middle layer of the larger landmark network; else empty
