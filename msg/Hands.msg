# The hands in one frame.

std_msgs/Header header   # capture time; the optical frame
Capture capture
Hand[] hands
