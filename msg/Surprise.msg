# What the reasoner predicted, and could not reconcile with what was seen. Times are on the clock of Capture.time.

uint8 VANISHED=0      # in plain view, and its place is seen empty
uint8 EXHAUSTED=1     # it was hidden, and each of its hypotheses has been seen empty
uint8 NO_WAY_IN=2     # a new track, every way to which was seen empty
uint8 NO_WAY_BACK=3   # a track is back where it cannot have got to unseen

uint8 cause
int32 id
float64 time          # seconds: when it was last seen, or first seen again
float64 empty_at      # seconds: when its place, or the way there, was seen empty; NaN if it never was
int32 frames          # in which that was seen
float64 probability   # that it is in none of its places; 1 for one that is in view
