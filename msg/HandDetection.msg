# A hand in one frame, without identity.

Box box  # px
float64 size  # px; about wrist to fingertip of the flat hand
float64 score  # 0 to 1
float64 right_evidence  # log odds that this is the person's right hand; 0 when unknown
bool measured  # false when carried from the last frame by optical flow
int64 trail  # id of the tracklet, which stays while the detector follows the same pixels; 0 when it does not follow
float32[] shape  # by the view's hand_kind. landmarks: 21 x (x, y, z), in hand sizes; blobs: geometric features
uint8[] silhouette  # 32 x 32 by rows, 0 to 255; empty but for blobs
uint8[] appearance  # 112 levels, 0 to 255, of a middle layer of the larger landmark network; else empty
bool missed  # true when the detector looked and saw no hand here, and only carries it on
