# One moment of input. Every part after the camera may be empty.

std_msgs/Header header   # capture time; the optical frame
Capture capture
Camera camera

sensor_msgs/Image color                        # bgr8
sensor_msgs/Image depth                        # 16UC1, millimetres, aligned to colour; 0 where unknown
sensor_msgs/CompressedImage compressed_color   # JPEG, in place of color when the camera node compresses
sensor_msgs/CompressedImage compressed_depth   # 16-bit PNG, in place of depth

sensor_msgs/Image[<=1] mask                    # 32SC1: 0 for the background, and one value an object

Evidence[<=1] detections             # boxes that came with the input
float64[<=16] pose                   # 4 x 4, row-major, metres: from the optical frame to the fixed frame
geometry_msgs/Vector3[<=1] gravity   # the unit vector that points down, optical frame
geometry_msgs/Point[] grippers       # points that count as hands, optical frame, metres; NaN for one that is absent
float64[] rectification              # if a lens's distortion was taken out: x, y to which each point of an even grid
                                     # over the raw picture went, row by row, in shares of its size
