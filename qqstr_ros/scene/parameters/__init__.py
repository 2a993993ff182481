"""Every setting, declared once. ROS parameters, config/*.yaml and --config all come from here."""

from pydantic import Field

from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.parameters.group import Group
from qqstr_ros.scene.parameters.perception import DetectorParameters, PoseParameters
from qqstr_ros.scene.parameters.reasoning import SraParameters, SrrParameters
from qqstr_ros.scene.parameters.visualizer import VisualizerParameters
from qqstr_ros.scene.parameters.voe import VoeParameters


class Parameters(Group):
    """One group for each node, under the node's name."""

    camera: CameraParameters = Field(default_factory=CameraParameters)
    detector: DetectorParameters = Field(default_factory=DetectorParameters)
    pose: PoseParameters = Field(default_factory=PoseParameters)
    srr: SrrParameters = Field(default_factory=SrrParameters)
    sra: SraParameters = Field(default_factory=SraParameters)
    voe: VoeParameters = Field(default_factory=VoeParameters)
    visualizer: VisualizerParameters = Field(default_factory=VisualizerParameters)
