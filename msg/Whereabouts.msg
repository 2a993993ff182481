# Where one object is.

string sentence                                # "ball 1 is in cup 3, in box 5; last seen 8 s ago (0.93)"
Track track
geometry_msgs/PoseWithCovarianceStamped pose   # fixed frame, metres; NaN without depth. Its axes are those of Track.size.
Track[] containers                             # what holds it, innermost first
builtin_interfaces/Time last_seen              # capture time of the last picture that showed it
float64 age                                    # seconds from that picture until now
Place[] other_places                           # where else it may be, the likeliest first
int32 open_first                               # id of the outermost container, or Track.NO_PARENT
geometry_msgs/PoseStamped open_first_pose
