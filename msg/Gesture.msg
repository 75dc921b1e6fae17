# One message a gesture. It is never latched and never says "none".

std_msgs/Header header  # capture time and optical frame of the image at which it was decided
Moment moment  # which frame that is
string event_id  # unique to this event
string label  # as taught
float64 confidence  # probability, 0 to 1
builtin_interfaces/Time start  # capture time of the gesture's start
builtin_interfaces/Time end  # capture time of its end
Box hands  # px; around the hands during the gesture
bool has_bearing  # true when the camera's calibration is known; otherwise the next two are zero
float64 bearing  # rad from the optical axis to the hands, level, positive to the robot's left
geometry_msgs/Vector3 direction  # unit vector from the camera to the hands, in the optical frame
uint32 person  # who made it; 0 when unknown
Position[<=1] position  # where they are; empty when it is not known
string position_cause  # why there is no position, or why the depth that was given is not used
Ray[<=1] ray  # of a gesture made with a pointing hand or arm; needs the calibration
Span[<=1] span  # of a two-handed gesture
