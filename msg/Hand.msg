# A person's hand or a robot's gripper.

float64[4] box               # x, y, w, h in pixels
float64 score                # 0 to 1
float64[42] keypoints        # x, y in pixels of the wrist, then of four joints a finger from the thumb on; NaN for a gripper
geometry_msgs/Point center   # optical frame, metres; NaN without depth
