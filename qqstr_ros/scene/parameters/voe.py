"""Parameters of the voe stage."""

from pydantic import Field

from qqstr_ros.scene.parameters.group import Group


class VoeParameters(Group):
    min_confidence: float = Field(
        default=0.5, ge=0.5, le=1.0, description="Violations below this confidence are not reported. More misses more."
    )
    weights: str = Field(default="", description="Folder of trained weights; empty for the shipped ones.")
