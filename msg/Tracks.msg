# Every known object in one frame, seen or not.

std_msgs/Header header   # capture time; the fixed frame
Capture capture
uint32 number            # frames that the reasoner has seen since it was reset

Track[] tracks           # in order of id
Place[] places           # a hidden object's places are adjacent, the likeliest first
Event[] events           # what happened in this frame, violations apart
Surprise[] surprises
string[] vocabulary      # every label so far
Evidence evidence
