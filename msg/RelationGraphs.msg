# Every object, with the weighted hypotheses about where it is. One choice of an edge for each node is one graph.

std_msgs/Header header   # capture time; the fixed frame
Capture capture
uint32 number            # frames that the reasoner has seen since it was reset
float64 start            # the first of those frames' Capture.time, seconds

Node[] nodes             # in order of id
Edge[] edges             # in the nodes' order; a node's first edge is the one that its contents follow
Surprise[] surprises
string[] vocabulary      # every label so far
Evidence evidence
