# One hand, followed over time.

string LEFT="left"
string RIGHT="right"
string VISIBLE="visible"
string OCCLUDED="occluded"
string HIDDEN="hidden"

int64 id  # stays through occlusions and absences
string side  # LEFT or RIGHT, the person's own
string state  # VISIBLE, OCCLUDED (by the other hand; the box is an estimate) or HIDDEN
Box box  # px
float64[2] velocity  # hand sizes/s, upright, with the camera's motion taken out
float64 size  # px, smoothed
float64 score  # 0 to 1; 0 when missed
float32[] shape  # as in HandDetection
uint8[] silhouette  # as in HandDetection
uint8[] appearance  # as in HandDetection
bool missed  # true when nothing of this hand was detected in this frame
