"""Parameters of the srr and sra stages."""

from pydantic import Field

from qqstr_ros.scene.parameters.group import MEMORY, Group


class SrrParameters(Group):
    beam: int = Field(
        default=16, ge=1, le=64, description="Hypotheses kept for each hidden object (K). More cost time."
    )
    capacity: int = Field(
        default=2000, ge=8, le=20000, description="Objects remembered at once. Past it, the least useful go first."
    )
    relation_predictor: bool = Field(default=True, description="Let the learned predictor weigh containers.")
    weights: str = Field(default="", description="Folder of trained weights; empty for the shipped ones.")
    memory: str = Field(default="", description=MEMORY)


class SraParameters(Group):
    refiner: bool = Field(default=True, description="Let the diffusion refiner correct contained objects' boxes.")
    weights: str = Field(default="", description="Folder of trained weights; empty for the shipped ones.")
    memory: str = Field(default="", description=MEMORY)
