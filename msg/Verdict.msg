# The voe node's judgment of one Tracks message.

std_msgs/Header header   # capture time; the fixed frame
Capture capture

float64 surprise     # 0 to 1; over 0.5 only with a violation
Event[] violations   # those that were established in this frame
int32[] ids          # of the tracks that were judged
uint8[] roles        # for each of those, one of Track's roles
