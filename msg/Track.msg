# What is believed of one object. Times are seconds on the clock of Capture.time.

uint8 VISIBLE=0       # any part of it
uint8 OCCLUDED=1
uint8 CONTAINED=2
uint8 CARRIED=3       # contained and moving
uint8 OUT_OF_VIEW=4
uint8 LOST=5          # its last appearance

uint8 ROLE_UNKNOWN=0
uint8 ROLE_FREE=1
uint8 ROLE_ENVIRONMENT=2
uint8 ROLE_AGENT=3

uint8 FLAG_HAND=1
uint8 FLAG_TARGET=2
uint8 FLAG_CONTAINER=4
uint8 FLAG_PIECE=8

int32 NO_PARENT=-1

int32 id
string label
uint8 state
int32 parent         # id of what directly hides or holds it
float64 confidence   # 0 to 1: that it exists, and is in this place
float64 last_seen
float64 since        # when it came into this place
uint8 role           # as the voe node judged in the frame before
uint8 flags
bool scenery         # a large box behind other things, such as a table
int32 same_as        # on its last message, the id of the older object that it turned out to be; else 0
int32 detection      # its index in the evidence's detections, or -1 if it was not detected in this frame

float64[4] box        # amodal x, y, w, h in pixels, clipped to the picture
float64[4] region     # x, y, w, h in pixels of the area that holds its centre 90% of the time
float64[2] velocity   # pixels a second, less the camera's motion

geometry_msgs/Point position    # centre in the fixed frame, metres; NaN without depth
geometry_msgs/Vector3 extent    # size along the optical axes, metres; NaN without depth
float64 position_sigma          # metres; NaN without depth

geometry_msgs/Quaternion orientation   # of an upright box round it, fixed frame: x along its length, z up
geometry_msgs/Vector3 size             # that box's length, width and height in metres; zeros if none has been fitted

float64 presence 1.0   # probability that it is in one of its places at all
float64 flicker        # tracks that came to nothing near it in the last ten seconds
float64[2] shift       # pixels by which the camera has moved it in this frame
