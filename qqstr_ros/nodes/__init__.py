"""The ROS 2 graph: a thin lifecycle node around each stage, and their manager."""
