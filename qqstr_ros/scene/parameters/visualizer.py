"""Parameters of the visualizer node."""

from pydantic import Field

from qqstr_ros.scene.parameters.group import Group


class VisualizerParameters(Group):
    trail: float = Field(default=2.0, ge=0.0, le=600.0, description="Length of each object's trail in rviz, seconds.")
    collision_objects: bool = Field(default=False, description="Put the objects into MoveIt's planning scene.")
    publish_tf: bool = Field(default=False, description="Broadcast a tf frame for each object, named by its id.")
