# Where one object is.

string sentence                                # "ball 1 is in cup 3, in box 5, since 12.4 s (0.93)"
Track track
geometry_msgs/PoseWithCovarianceStamped pose   # fixed frame, metres; NaN without depth. Orientation is not estimated.
Track[] containers                             # what holds it, innermost first
builtin_interfaces/Time last_seen              # capture time of the last picture that showed it
float64 age                                    # seconds from that picture until now
Place[] other_places                           # where else it may be, the likeliest first
