# What the tell service was told, with the words resolved to ids, on its way to the reasoner.

uint8 kind         # as in Tell
int32 id
int32 container    # for Tell.INSIDE
int32 gripper      # its index in Capture.grippers, for Tell.GRASPED and Tell.RELEASED
