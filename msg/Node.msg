# An object in the relation graphs.

int32 id
string label
uint8 flags          # as Track's
int32 detection      # its index in the evidence's detections, or -1 if it was not detected in this frame
int32 edges          # how many it has
float64 existence    # probability that it is no ghost
float64 presence     # probability that it is in one of its edges' places at all
float64 last_seen    # seconds, on the clock of Capture.time
