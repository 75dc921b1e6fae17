# The segment under way, and each gesture's best hypothesis of the movement that ends now.
# One message a frame. Every array has one entry a label, or none in a frame that brought nothing to weigh.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
View view  # the frame's size and orientation, and the operator's face
string model_id  # changes with the model; empty with no model, while paused and while teaching
string[] labels  # the taught gestures
string part  # rest, begin, occlusion, middle or end
float64 part_start  # s, on the moment's clock
bool closed  # true when the last segment closed and this one starts with this frame
float32[] left  # log likelihood ratio against "none of these", for the left hand
float32[] right  # the same for the right hand
float32[] pair  # the same for the pair
float32[] duration  # s that the hypothesis spans
float32[] ago  # s from its end to this frame
float32[] cycles  # that it spans, of a movement that repeats; 0 for any other
float32[] held  # 1 for a pose, 0 for a gesture that moves
float32[] part_evidence  # how each log ratio divides among the parts: (left, right, pair) x (begin, occlusion, middle, end) x labels
float32[] part_shares  # 0 to 1, in the same order: each part's share of its gesture; all 0 where parts were not scored apart
float32[] motion  # log likelihood ratio against the gesture's own hand shapes without their motion
float32[] unfinished  # the sum of the three log ratios that the gesture's best unfinished hypothesis is heading for
float32[] unfinished_duration  # s that this hypothesis spans
float32[] completion  # 0 to 1; how far this hypothesis has come
Box[<=1] hands  # px; around the hands that take part now
float64 hand_size  # px; of the smaller of them, 0 when there is none
bool hand_lost  # true when one of them dropped out of sight
