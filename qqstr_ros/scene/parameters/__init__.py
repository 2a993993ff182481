"""Every setting, declared once. ROS parameters, config/*.yaml and --config all come from here."""

from typing import Any

from pydantic import Field, model_validator

from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.parameters.group import Group
from qqstr_ros.scene.parameters.perception import DetectorParameters, PoseParameters
from qqstr_ros.scene.parameters.reasoning import SraParameters, SrrParameters
from qqstr_ros.scene.parameters.visualizer import VisualizerParameters
from qqstr_ros.scene.parameters.voe import VoeParameters

_REMEMBERING = ("sra", "srr", "detector")
_SHARED = (("memory", _REMEMBERING, _REMEMBERING), ("weights", ("voe",), ("detector",)))


class Parameters(Group):
    """One group for each node, under the node's name."""

    camera: CameraParameters = Field(default_factory=CameraParameters)
    detector: DetectorParameters = Field(default_factory=DetectorParameters)
    pose: PoseParameters = Field(default_factory=PoseParameters)
    srr: SrrParameters = Field(default_factory=SrrParameters)
    sra: SraParameters = Field(default_factory=SraParameters)
    voe: VoeParameters = Field(default_factory=VoeParameters)
    visualizer: VisualizerParameters = Field(default_factory=VisualizerParameters)

    @model_validator(mode="before")
    @classmethod
    def _share(cls, groups: Any) -> Any:
        """A memory is for all that use one. Weights that are given to voe may hold forms, which perception uses."""
        if not isinstance(groups, dict):
            return groups
        groups = {
            name: it.model_dump(exclude_unset=True) if isinstance(it, Group) else it for name, it in groups.items()
        }
        for setting, givers, takers in _SHARED:
            values = [groups[name].get(setting) for name in givers if isinstance(groups.get(name), dict)]
            for name in takers if any(values) else ():
                if isinstance(group := groups.get(name, {}), dict) and not group.get(setting):
                    groups[name] = group | {setting: next(filter(None, values))}
        return groups
