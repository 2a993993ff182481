"""Parameters of the detector and pose stages."""

from typing import Literal

from pydantic import Field, field_validator

from qqstr_ros.scene.parameters.group import MEMORY, Group


class DetectorParameters(Group):
    detector: Literal["auto", "masks", "segmenter", "depth", "neural", "motion", "external"] = Field(
        default="auto", description="The detector. auto takes the best that the input and the install allow."
    )
    targets: tuple[float, ...] = Field(
        default=(), description="Objects to follow from the first frame, as x, y, w, h in pixels, one after the other."
    )
    find: tuple[str, ...] = Field(default=(), description="Words for things to follow as targets, once they show.")
    classes: tuple[str, ...] = Field(
        default=(), description="Names for a detector's numeric labels: the first is for 0, the next for 1."
    )
    containers: tuple[str, ...] = Field(default=(), description="Classes that are made to hold things.")
    ignore: tuple[str, ...] = Field(default=(), description="Classes to leave out.")
    model: str = Field(
        default="facebook/detr-resnet-50", description="The neural detector: a Hugging Face name, or a folder."
    )
    segmenter: str = Field(
        default="facebook/sam2.1-hiera-tiny", description="SAM 2.1, of any size: a Hugging Face name, or a folder."
    )
    words_model: str = Field(
        default="google/owlvit-base-patch32",
        description="The zero-shot detector behind words: a Hugging Face name or a folder; empty for none.",
    )
    segmenter_size: int = Field(
        default=0,
        ge=0,
        le=2048,
        multiple_of=128,
        description="Side of the segmenter's input, pixels; 0 for 384 on a CPU and 1024 on a GPU. More is slower.",
    )
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="Where the models run: auto, cpu, cuda or cuda:N.",
    )
    resolution: int = Field(
        default=450, ge=64, le=2160, description="Short side of the neural detector's input, pixels. More is slower."
    )
    threshold: float = Field(default=0.3, ge=0, le=1, description="The least score of a neural detection.")
    interval: float = Field(
        default=0.0,
        ge=0,
        le=10,
        description="Least seconds of input between runs of a model. At 0, the segmenter on a CPU takes 0.1.",
    )
    outlines: bool = Field(
        default=True,
        description="Let the segmenter outline the neural or external detector's boxes, if it is installed.",
    )
    appearance: Literal["color", "neural"] = Field(
        default="color", description="What tells objects apart: colour and shape, or a slower ResNet18 embedding."
    )
    weights: str = Field(default="", description="Folder of trained weights; empty for the shipped ones.")
    memory: str = Field(default="", description=MEMORY)

    @field_validator("find", mode="before")
    @classmethod
    def _split_words(cls, words: object) -> object:
        """A launch argument is one text, with commas between the things."""
        return [each.strip() for each in words.split(",") if each.strip()] if isinstance(words, str) else words

    @field_validator("targets")
    @classmethod
    def _check_targets(cls, targets: tuple[float, ...]) -> tuple[float, ...]:
        if len(targets) % 4 or min(targets[2::4] + targets[3::4], default=1) <= 0:
            raise ValueError("each target is four numbers, x, y, w, h, with a positive width and height")
        return targets


class PoseParameters(Group):
    hands: int = Field(
        default=2, ge=0, le=8, description="The most hands to look for, with the hands extra; 0 for none."
    )
    gripper_size: float = Field(default=0.1, gt=0, le=2, description="Width of a gripper, metres.")
