# The person who is followed: one message a frame, also when there is nobody.

std_msgs/Header header  # the image's capture time and optical frame
Moment moment  # which frame this speaks of
bool present  # true when their face or a hand is in view
uint32 person  # their id; 0 when unknown
Position[<=1] position  # empty when it is not known
string position_cause  # why there is no position, or why the depth that was given is not used
bool hands_seen_well  # true when there are hands, and each is surely detected and large enough
