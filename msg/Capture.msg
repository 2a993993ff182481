# The picture that a message derives from. It passes unchanged from node to node.

uint32 number                      # counts the camera node's frames from 1; a gap is a dropped frame
float64 time                       # seconds on the tracker's clock, which sentences quote; header.stamp is the same moment
builtin_interfaces/Time received   # system time at which the camera node had the picture, for latency
string optical_frame               # x right, y down, z forward
string fixed_frame                 # where positions are given; without poses, the optical frame of the first picture
string[] grippers                  # the tf frames that count as hands
bool live                          # it is from a camera, not from a recording or the simulator
