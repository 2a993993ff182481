# One line of an object's history.

string kind          # as Event's, or "told"
int32 id
int32 parent         # or Track.NO_PARENT
float64 confidence   # 0 to 1
float64 age          # seconds ago
string sentence
