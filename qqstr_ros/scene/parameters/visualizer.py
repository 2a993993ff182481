"""Parameters of the visualizer node."""

from pydantic import Field

from qqstr_ros.scene.parameters.group import Group


class VisualizerParameters(Group):
    trail: float = Field(default=2.0, ge=0.0, le=600.0, description="Length of each object's trail in rviz, seconds.")
    publish_tf: bool = Field(default=False, description="Broadcast a tf frame for each object, named by its id.")
