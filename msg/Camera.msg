# Picture size and pinhole intrinsics, in pixels.

uint32 width    # 0 if the camera is unknown
uint32 height
float64 fx
float64 fy
float64 cx
float64 cy
