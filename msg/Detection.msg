# One box in one picture.

float64[4] box   # x, y, w, h of the visible part, in pixels; x, y is the top left corner
float64 score    # 0 to 1
string label
