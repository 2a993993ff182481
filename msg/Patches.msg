# For each detection in turn, 28 rows of 28 samples: 20 across its box, and 4 beyond each edge.

uint8 NOBODY=0
uint8 SELF=1
uint8 OTHER=2     # another segment
uint8 OUTSIDE=3   # beyond the picture

uint8[] owner
uint16[] depth   # millimetres; 0 where unknown
uint8[] color    # blue, green and red of each sample
