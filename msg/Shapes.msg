# The detections' outlines, measured: each field has a value for each detection, in order.
# Pixels are those of the picture turned upright. Metres are in the level frame, which stays with the scene: x to the
# right, y ahead and z up from the support. Without depth they are 0.

float64[] left               # its box, pixels
float64[] top
float64[] right
float64[] bottom
float64[] u                  # its centroid, pixels
float64[] v
float64[] area               # square pixels; 0 for a detection with no outline
float64[] fill               # share of its box
float64[] depth              # the median over its surface, metres
float64[] farthest           # the greatest depth of its surface, metres
float64[] size               # the geometric mean of its box's sides, metres
float64[] noise              # the error of one depth sample, metres
float64[] floor_margin       # how high a point of the support may seem to be, metres
int32[] level                # names the level frame, which changes when the camera has turned far; 0 if no support is known
float64[] x                  # its centre, metres
float64[] y
float64[] z
float64[] low_x              # the bounds of its surface in view, metres
float64[] low_y
float64[] low_z
float64[] high_x
float64[] high_y
float64[] high_z
bool[] cut_left              # an occluder or the border may hide more of it
bool[] cut_top
bool[] cut_right
bool[] cut_bottom
float64[] covered            # share of its outline that ends at an occluder or the border
bool[] border                # it reaches the picture's border
int32[] held                 # samples around it that could hold it
int32[] held_unknown         # those that are of no detection
int32[] seated               # samples that could carry it
float64[] seat_left          # the x between which they lie, metres
float64[] seat_right
float64[] blind              # share of what is beneath it that has no depth
float64[] lid_near           # the y between which its top is closed, metres
float64[] lid_far
int32[] base_hidden          # samples under it that are far in front, as the top of a screen is
float64[] blue               # shares of its colour, which sum to 1
float64[] green
float64[] red
float64[] mottle             # how much they vary over it
float64[] ground_blue        # the same shares for its background
float64[] ground_green
float64[] ground_red
float64[] brightness         # blue + green + red, 0 to 765
float64[] ground_brightness
float64[] forms              # five for each: the log probability of ball, box, cylinder, cone and complex shape
float64[] diameter           # whatever its pose: metres, or pixels without depth; 0 if its form was not judged in this frame
float64[] diameter_error     # as a share
