# One message a frame. Each vector has one entry a label, then one for "none of these".

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
string[] labels  # the taught gestures
float32[] root  # probability, from all the evidence
float32[] left  # probability, at the left hand's node
float32[] right  # probability, at the right hand's node
uint32 repetitions  # cycles so far of the gesture that is believed
float32[] parts  # probability that each part was seen: (begin, occlusion, middle, end) x labels; 1 for a part that the gesture lacks
