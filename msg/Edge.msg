# One hypothesis about where an object is.

uint8 NONE=0
uint8 OCCLUDES=1
uint8 CONTAINS=2

int32 id
int32 parent                   # or Track.NO_PARENT
uint8 relation                 # what the parent does to it
float64 probability            # an object's edges sum to 1
float64[4] box                 # amodal x, y, w, h in pixels, not clipped
geometry_msgs/Point position   # centre in the fixed frame, metres; NaN without depth

int32 branch          # names this line of belief from frame to frame; 0 while the object is seen
int32 origin          # the branch that it split from, or 0
bool in_view          # any part of its box lies in the picture
bool moving
float64 since         # when the object came into this place, seconds on the clock of Capture.time
float64[2] sigma      # standard deviation of the box's centre, pixels
float64[2] velocity   # pixels a second, less the camera's motion
float64[4] entry      # the container's box when the object took its place in it; zeros until it is carried
float64 opening       # if it was dropped in, how deep the container's top is in the picture, in its widths
