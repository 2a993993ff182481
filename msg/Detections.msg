# The detector's result for one frame.

std_msgs/Header header   # capture time; the optical frame
Capture capture
Evidence evidence
