# The segment under way, and each gesture's best account of the movement that ends now.
# One message a frame. Every array has one entry a label.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
string model_id  # changes with the model; empty with no model, while paused and while teaching
string[] labels  # the taught gestures
string part  # rest, begin, occlusion, middle or end
float64 part_start  # s, on the moment's clock
bool closed  # true when the segment ends with this frame
float32[] left  # log likelihood ratio against "none of these", for the left hand
float32[] right  # the same for the right hand
float32[] pair  # the same for the pair
float64[] start  # s, on the moment's clock; when the account starts
float64[] end  # s, on the moment's clock; when it was complete
float32[] completion  # 0 to 1; how far the best unfinished account has come
float32[] repetitions  # cycles so far
Box[<=1] hands  # px; around the hands during the movement
