# What perception found in one frame. A list that is empty stands for what is not known.

Detection[] detections
bool scored      # false if the detector gives no scores
bool labelled    # false if it gives no labels
Camera camera

# For each detection in turn.
uint8[] flags                      # as Track's
int32[] instances                  # the detector's own number for the object, or 0; -1 - i for gripper i
float32[] appearance               # 32 each. Two views of one object lie within 0.3 of each other.
geometry_msgs/Point[] centers      # amodal; optical frame, metres; NaN if unknown
geometry_msgs/Vector3[] extents    # along the optical axes, metres; NaN if unknown
float64[] uprights                 # 6 each: the direction of its length in the optical frame, then its length,
                                   # width and height in metres; NaN if unknown
Shapes[<=1] shapes

# For the whole frame. Matrices are row-major.
float64[<=1] noise                  # of the depth: the standard deviation of 1/z, in 1/m
float64[<=4] support                # the table or floor: its product with (x, y, z, 1) of the optical frame is the height
geometry_msgs/Vector3[<=1] gravity  # the unit vector that points down, optical frame
geometry_msgs/Point[] grippers      # optical frame, metres; NaN for one that is absent
float64[<=16] pose                  # 4 x 4, metres: from the optical frame to a frame that neither drifts nor jumps
float64[<=16] given_pose            # likewise to the fixed frame, if that is another
float64[<=9] motion                 # 3 x 3 homography from the last frame's pixels to this one's, without a pose

# Parts of the picture. Relation graphs and tracks leave them out.
Patches[<=1] patches
sensor_msgs/Image[<=1] depth        # 32FC1: a coarse map of the picture, metres; 0 where unknown
sensor_msgs/Image[<=1] backdrop     # mono8: without depth, 1 where the empty scene is in view
