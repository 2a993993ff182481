"""People's hands and the robot's grippers."""
