# A movement that was not announced, and why.

string HAND_LOST="hand lost"
string TOO_SMALL="too small"
string AMBIGUOUS="ambiguous"
string UNLIKE_ANYTHING_TAUGHT="unlike anything taught"
string NOT_ARMED="not armed"
string INTERRUPTED="interrupted"  # missing frames, a pause, another model or a new operator cut it short
string START_MISSED="start missed"  # it was under way when recognition began or resumed
string INCOMPLETE="incomplete"  # only some of the nearest gesture was seen; `missing` says what was not

std_msgs/Header header  # capture time and optical frame of the image at which it was decided
Moment moment  # which frame that is
string nearest_label  # the taught gesture that it was most like
float64 confidence  # probability of that gesture, 0 to 1
string reason  # one of the constants above
builtin_interfaces/Time start  # capture time of the movement's start
builtin_interfaces/Time end  # capture time of its end
string missing  # of the nearest gesture, when the rest was seen: begin, occlusion, middle, end or motion; else empty
