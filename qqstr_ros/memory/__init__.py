"""What outlasts a run, and the questions that it answers. No ROS."""
