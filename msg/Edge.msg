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
