# One moment of input. Every part after the camera may be empty.

std_msgs/Header header   # capture time; the optical frame
Capture capture
Camera camera

sensor_msgs/Image color                        # bgr8
sensor_msgs/Image depth                        # 16UC1, millimetres, aligned to colour; 0 where unknown
sensor_msgs/CompressedImage compressed_color   # JPEG, in place of color when the camera node compresses
sensor_msgs/CompressedImage compressed_depth   # 16-bit PNG, in place of depth

Evidence[<=1] detections   # boxes that came with the input

# mask (h, w)       0 background, one value an object
# pose (4, 4)       from the optical frame to the fixed frame, metres
# gravity (3)       the unit vector that points down, optical frame
# grippers (n, 3)   points that count as hands, optical frame, metres
Array[] arrays
