# What perception found in one frame: all that reasoning needs, and no picture.

Detection[] detections
bool scored      # false if the detector gives no scores
bool labelled    # false if it gives no labels
Camera camera

# Whichever of the optional arrays of qqstr_ros.Detections are known. Among them:
#   flags (n)           1 hand, 2 target, 4 container, 8 perhaps only a piece of an object
#   appearance (n, k)   an embedding
#   centers (n, 3)      amodal centres, optical frame, metres; NaN if unknown
#   extents (n, 3)      sizes along the optical axes, metres
#   depth (h, w)        a coarse map of the picture, metres; 0 where unknown
#   support (4)         the table or floor, optical frame: its product with (x, y, z, 1) is the height in metres
#   gravity (3)         the unit vector that points down, optical frame
#   pose (4, 4)         from the optical frame to the fixed frame, metres
#   motion (3, 3)       homography from the last frame's pixels to this one's
Array[] arrays
