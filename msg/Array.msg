# A named numpy array, carried exactly. The message that holds it lists the names, units and frames.

string name
string dtype     # as in a .npy header, such as '<f4'
uint32[] shape
uint8[] data     # row-major
