"""The reasoner's memory, as records that kernels change in place.

Lengths are pixels and times are seconds since the first frame. A thing is named by its slot in the array of things,
and its hypotheses lie in the same row of the array of beams.
"""

import numpy as np

from qqstr_ros.scene.detections import APPEARANCE_SIZE

NOBODY = -1
BLANK = -1  # the last slot is never used, and new things start as a copy of it
COVER = 1  # the label of a thing that only the depth map shows
MODES = 3  # of motion: at rest, steady, agile
HISTORY = 40
MISSING = 0.9  # the probability past which a thing counts as being in none of its places
FOOTPRINT = 5  # samples across a box
FLICKER_CELLS = 12  # across the picture
LONGEST_GAP = 0.35  # seconds between frames, past which anything may have happened
LABEL_VOTES = 3
CANDIDATES = 4  # containers weighed in one review; the nearest are taken

WORLD = np.dtype(
    [
        ("frames", "i4"),
        ("things", "i4"),  # how many slots at the start of `order` are in use
        ("sightings", "i4"),
        ("reviews", "i4"),
        ("capacity", "i4"),
        ("last_id", "i4"),
        ("last_branch", "i4"),
        ("dropped", "i4", 5),  # this frame's bad boxes, by sightings.DROP_REASONS
        ("has_extras", "?"),
        ("has_appearance", "?"),
        ("has_shapes", "?"),  # perception can show that a place is empty
        ("learned", "?"),  # reviews wait for the relation predictor
        ("time", "f8"),
        ("dt", "f8"),
        ("period", "f8"),  # the usual dt
        ("picture", "f8", 2),
        ("focal", "f8", 2),
        ("principal", "f8", 2),
        ("pose", "f8", (3, 4)),
        ("change", "f8", (3, 4)),  # of the view since the last frame, as camera_motion takes it
        ("jolted", "f8"),  # seconds for which the boxes alone have shown the camera turning
        ("zoom", "f8"),  # 0 if the view has not changed
        ("support", "f8", 4),  # its product with (x, y, z, 1) is the height; zeros if unknown
        ("down", "f8", 3),  # gravity's direction in the optical frame
        # What has been learned of the detector and the scene.
        ("noise", "f8"),  # of an edge, as a share of the box's size
        ("depth_noise", "f8"),  # of 1/z, in 1/m
        ("flicker", "f8", (FLICKER_CELLS, FLICKER_CELLS)),  # recent tracks that came to nothing, over flicker_scale
        ("flicker_scale", "f8"),
        ("miss_rate", "f8"),
        ("flip_rate", "f8"),  # of labels
        ("top_score", "f8"),
        ("cutting", "f8"),  # share of deeply covered things whose box is cut
        ("amodal", "?"),  # the detector boxes whole things, covered parts included
        ("births", "f8"),  # new things a second
        ("birth_rate", "f8"),  # the same, less the odd arrival that any scene has
    ],
    align=True,
)

# The optional evidence for one detection, in the caller's order.
EXTRA = np.dtype(
    [
        ("flags", "u1"),
        ("instance", "i4"),
        ("center", "f8", 3),
        ("extent", "f8", 3),
        (
            "bounds",
            "f8",
            5,
        ),  # as a track's front, back, base_height, top_height and farthest; NaN if they were not measured
        ("appearance", "f4", APPEARANCE_SIZE),
    ]
)

LABEL = np.dtype([("key", "u4"), ("hand", "?"), ("generic", "?"), ("hollow", "f4")], align=True)

# One detection of this frame.
SIGHTING = np.dtype(
    [
        ("row", "i4"),  # in the caller's order
        ("label", "i4"),
        ("instance", "i4"),
        ("owner", "i4"),
        ("flags", "u1"),
        ("scenery", "?"),
        ("hollow", "?"),
        ("attached", "?"),  # it may be a piece of a larger detection that it touches
        ("score", "f8"),
        ("center", "f8", 2),
        ("size", "f8", 2),
        ("cover", "f8", (2, 2)),  # by axis, then low and high edge: how much of the strip beyond it is hidden
        ("blocked", "u1", (2, 2)),  # by the picture's border, or by a nearer surface
        ("clear", "u1", (2, 2)),  # the depth map shows the support or something farther beyond it
        ("double", "f8"),  # IoU with a better detection
        ("part", "f8"),  # share of it that lies within one larger detection of its label
        ("crowding", "f8"),  # IoU with any other detection
        ("depth", "f8"),  # metres, or 0
        ("first_pair", "i4"),
        ("pairs", "i4"),
        ("won", "i4"),  # the pair, or NOBODY
    ],
    align=True,
)

# A sighting that may be of a thing.
PAIR = np.dtype([("thing", "i4"), ("hypothesis", "i4"), ("gain", "f8")], align=True)

# A constant-velocity Kalman filter on one axis: position, velocity and their covariance.
FILTER = 5
X, V, XX, XV, VV = range(FILTER)

THING = np.dtype(
    [
        # Who it is.
        ("id", "i4"),  # 0 until it is confirmed
        ("same_as", "i4"),
        ("instance", "i4"),  # the detector's own number for it, when it was last seen, or 0
        ("flags", "u1"),
        ("new", "?"),
        ("lost", "?"),
        ("from_border", "?"),
        ("inferred", "?"),  # no detector reports it
        ("attached", "?"),  # as all its sightings were
        ("named", "?"),  # its label tells it from other kinds of thing
        ("label", "i4"),
        ("labels", "i4", LABEL_VOTES),
        ("votes", "f8", LABEL_VOTES),
        ("handy", "f8"),  # share of its sightings that called it a hand
        ("hollow", "f8"),  # log-odds shift for holding things
        ("evidence", "f8"),  # that it is no ghost
        ("born", "f8"),
        ("hits", "i4"),
        ("strange_frames", "i4"),  # in a row, in which it did not look like itself
        ("looks", "f8"),  # weight of the views behind `appearance`
        # Where it is: the estimate while it is seen, else its leading hypothesis.
        ("center", "f8", 2),
        ("size", "f8", 2),
        ("velocity", "f8", 2),
        ("sigma", "f8", 2),
        ("moving", "?"),
        ("has_depth", "?"),
        ("depth", "f8"),  # metres, negative behind the camera; without has_depth only its changes count
        ("altitude", "f8"),  # metres above the support, as last measured; infinite if no support is known
        ("extent", "f8", 3),
        ("has_bounds", "?"),
        ("front", "f8"),  # metres along the ground from its centre, to the nearest of its surface in view
        ("back", "f8"),  # and to the farthest
        ("base_height", "f8"),  # metres above the support; 0 if its base is hidden
        ("top_height", "f8"),
        ("farthest", "f8"),  # metres of depth from its centre to the farthest of its surface in view
        ("bias", "f8", 2),  # from the box's centre to the projection of its 3D centre
        ("mode", "f8", MODES),
        ("filters", "f8", (MODES, 2, FILTER)),
        ("mean_size", "f8", 2),  # filtered; `size` follows an exact detector more closely
        ("usual_size", "f8", 2),  # over the last second or so
        ("size_variance", "f8", 2),
        ("scale_variance", "f8"),  # of the logarithm of both sizes
        ("whole", "u1", 2),  # by axis: both edges have been seen clear
        ("odd_time", "f8", 2),  # how long its detected size has differed for no known reason
        ("odd_size", "f8", 2),
        ("cover", "f8", (2, 2)),
        ("cut", "f8", (2, 2)),  # how much of each end was missing when it was last seen
        ("shrinking", "f8", 2),  # share of its size that its detected box lately lost in a frame
        # How it has been seen.
        ("sighting", "i4"),
        ("misses", "i4"),  # frames in a row
        ("last_seen", "f8"),
        ("mostly_seen", "f8"),  # when more than half of it last showed
        ("seen_center", "f8", 2),  # its amodal box when last seen
        ("seen_size", "f8", 2),
        ("visible_center", "f8", 2),  # the box that was detected then
        ("visible_size", "f8", 2),
        ("size_step", "f8", 2),
        ("noise", "f8"),
        ("miss_rate", "f8"),
        ("backdrop", "f8"),  # evidence that it is scenery
        ("scenery", "?"),
        ("veiled", "?"),  # something undetected was cutting it
        ("footprint", "f4", FOOTPRINT**2),  # metres from its centre's depth; NaN where a sample tells nothing
        ("footprint_samples", "i4"),
        ("shift", "f8", 2),  # by which the camera has moved it in this frame
        ("appeared", "f8"),  # when it was first seen, or seen again after an absence
        ("views", "i4"),  # frames since then
        ("entry_center", "f8", 2),  # the box that was detected then
        ("entry_size", "f8", 2),
        ("left_at", "f8"),  # when it was last seen before that
        ("watched", "?"),  # its places have all been in the picture, with no gap in the stream
        ("sheltered", "?"),  # it has had somewhere to hide
        ("emptied", "i4"),  # frames in a row in which its places were measured to be empty
        ("emptied_at", "f8"),  # the first of them
        # Its relations.
        ("holder", "i4"),
        ("grip", "f8"),  # evidence that the holder holds it while it is visible
        ("held_since", "f8"),
        ("toucher", "i4"),  # the id of a hand that overlapped it when it was last seen, or 0
        ("grasped", "?"),  # that hand has paused on it
        ("gripper", "i4"),  # the id of a gripper from tf that holds it, or 0
        ("grip_offset", "f8", 3),  # from that gripper, metres in the fixed frame
        ("handled", "f8"),  # when a hand last held it
        ("twin", "i4"),  # a thing that it may have been swapped with in this frame
        ("twin_odds", "f8"),
        ("loaded", "f8"),  # when something was last believed to be in it
        ("busy", "f8"),  # when it last held a visible thing
        ("busy_with", "i4"),  # that thing's id
        ("hypotheses", "i4"),
        ("found", "f8"),  # when it was last seen again after any miss
        ("returned", "f8"),  # when it was last seen again after being hidden
        ("doubt", "f8"),  # while it is seen: probability that this is a ghost and its beam still holds
        ("gone", "f8"),  # probability that none of its hypotheses holds
        ("gone_time", "f8"),
        ("reviewed", "f8"),
        ("review_key", "i4"),
        # The assignment's auction.
        ("price", "f8"),
        ("bidder", "i4"),
        ("newest", "i4"),
        ("samples", "i4"),
        ("history", "f8", (HISTORY, 6)),  # a ring of time, centre, size and height above the support
        ("appearance", "f4", APPEARANCE_SIZE),
    ],
    align=True,
)

HYPOTHESIS = np.dtype(
    [
        ("weight", "f8"),
        ("container", "i4"),  # NOBODY for a thing that stands or moves on its own
        ("coverer", "i4"),
        ("branch", "i4"),
        ("origin", "i4"),
        ("since", "f8"),
        ("center", "f8", 2),
        ("size", "f8", 2),
        ("depth", "f8"),
        ("sigma", "f8", 2),
        ("velocity", "f8", 2),
        ("shown", "f8"),  # share of it that should be visible
        ("empty", "f8"),  # 0 to 1: how plainly the depth map or the backdrop shows nothing there
        ("exposed", "f8"),  # frames in which it should have been detected
        ("overlooked", "?"),  # it is in front of whatever overlaps it, and the detector has missed it
        ("shows", "?"),  # the depth map has a surface just where the thing's own would be
        ("roofed", "f8"),  # share of the last frames in which the depth map had a surface straight above it
        ("departed", "?"),  # it moved out of the picture, rather than the camera away from it
        # On its own.
        ("falling", "?"),
        ("lowered", "?"),  # it was put there, and so not through a roof
        ("sliding", "?"),  # it keeps its height above the support, rather than its distance
        ("drag", "f8"),  # 1/s
        ("acceleration", "f8", 2),
        ("travel", "f8"),  # since it last branched into a stop
        # In a container.
        ("carried", "?"),  # it has begun to move with the container
        ("dropped", "?"),  # it went in through the top
        ("armed", "?"),  # the container has rested, and may now be lifted off it
        ("logit", "f8"),  # the prior that it was given
        ("rested", "f8"),  # seconds for which the container has stood over it
        ("pivot", "f8", 2),  # the point of the container's box that it follows, 0 to 1
        ("offset", "f8", 2),  # from that point, in units of the container's scale
        ("relative_size", "f8", 2),
        ("depth_offset", "f8"),
        ("fall", "f8"),  # still to go to the container's floor
        ("fall_speed", "f8"),
        ("rest_width", "f8"),  # the container's, when it last stood still
        ("lifted", "f8"),  # while that is in doubt, the probability that the container is being lifted off it; else 0
        ("left_branch", "i4"),  # the hypothesis that it is
        ("entry", "f8", 4),  # the container's x, y, w, h when `offset` was measured
        ("opening", "f8"),  # if dropped, how deep the container's top is in the picture, in its widths
        ("dipped", "?"),  # the hand has gone down into or behind something
        ("lowest", "f8", 2),
        ("lowest_odds", "f8"),
        ("rest", "f8", 2),  # where it was when the container last stood still
    ],
    align=True,
)

# A hidden thing whose possible containers are to be weighed.
REVIEW = np.dtype(
    [
        ("thing", "i4"),
        ("count", "i4"),
        ("candidates", "i4", CANDIDATES),
        ("vanished", "f8"),
        ("center", "f8", 2),
        ("size", "f8", 2),
    ],
    align=True,
)
