# Something that happened to an object.

string ENTERED=entered
string LEFT=left
string HIDDEN=hidden
string REAPPEARED=reappeared
string CORRECTED=corrected
string MISSING=missing
string VIOLATION=violation
string TAKEN=taken         # by the hand or gripper that is its parent
string PUT_DOWN=put_down   # likewise

std_msgs/Header header   # capture time; the fixed frame
uint32 frame             # as Tracks.number
float64 time             # seconds, on the clock of Capture.time
string kind
int32 id
int32 parent             # or Track.NO_PARENT
float64 confidence       # 0 to 1
string explanation       # a sentence

# Violations only.
string expectation             # object_permanence, gravity_support, collision, shape_constancy or continuity
float64[4] box                 # where it failed: x, y, w, h in pixels
geometry_msgs/Point position   # fixed frame, metres; NaN without depth
