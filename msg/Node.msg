# An object in the relation graphs.

int32 id
string label
uint8 flags          # as Track's
int32 detection      # its index in the evidence's detections, or -1 if it was not detected in this frame
int32 edges          # how many it has
float64 existence    # probability that it is no ghost
float64 presence     # probability that it is in one of its edges' places at all
float64 last_seen    # seconds, on the clock of Capture.time

bool is_new                    # this is its first frame
bool lost                      # this is its last
int32 same_as                  # then, the id of the older object that it turned out to be; else 0
bool scenery                   # a large box behind other things, such as a table
float64 flicker                # tracks that came to nothing near it in the last ten seconds
float64[2] shift               # pixels by which the camera has moved it in this frame
float64 noise                  # of its detected edges, as a share of its size
geometry_msgs/Vector3 extent   # along the optical axes, metres; NaN without depth
