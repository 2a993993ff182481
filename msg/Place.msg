# One place in which a hidden object may be.

int32 id
int32 parent                   # what hides or holds it there, or Track.NO_PARENT
uint8 state                    # one of Track's states
float64 probability
float64[4] box                 # x, y, w, h in pixels
geometry_msgs/Point position   # fixed frame, metres; NaN without depth
int32 branch                   # names this line of belief from frame to frame
int32 origin                   # the branch that it split from, or 0
