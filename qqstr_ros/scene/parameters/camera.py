"""Parameters of the camera node, and of every source of frames."""

from typing import Literal

from pydantic import Field

from qqstr_ros.scene.limits import MAX_FPS, MAX_PICTURE_SIDE
from qqstr_ros.scene.parameters.group import Group


class CameraParameters(Group):
    source: Literal["realsense", "topics", "file", "sim"] = Field(
        default="realsense", description="Where frames come from: realsense, topics, file or sim."
    )
    path: str = Field(default="", description="The bag, video, detections file or sequence folder of source 'file'.")
    width: int = Field(
        default=0,
        ge=0,
        le=MAX_PICTURE_SIDE,
        description="Picture width in pixels; 0 for the input's own, or 640 from a RealSense. Recordings are scaled.",
    )
    height: int = Field(
        default=0,
        ge=0,
        le=MAX_PICTURE_SIDE,
        description="Picture height in pixels; 0 for the input's own, or 480 from a RealSense.",
    )
    fps: float = Field(
        default=0.0, ge=0.0, le=MAX_FPS, description="Frames a second; 0 for the input's own times, or else 30."
    )
    serial: str = Field(default="", description="Serial number of the RealSense; empty for the first one found.")
    fixed_frame: str = Field(
        default="", description="The tf frame that objects live in, such as odom. If empty, a bag's own is found."
    )
    gripper_frames: tuple[str, ...] = Field(default=(), description="tf frames that count as hands.")
    color_topic: str = Field(
        default="", description="Colour pictures. If empty: found in a bag, and realsense-ros's name when live."
    )
    depth_topic: str = Field(
        default="", description="Depth aligned to colour; found like color_topic; none for no depth."
    )
    info_topic: str = Field(default="", description="The colour camera's CameraInfo; found like color_topic if empty.")
    detections_topic: str = Field(
        default="", description="The external detector's vision_msgs/Detection2DArray. In a bag it is found if empty."
    )
    optical_frame: str = Field(
        default="camera_color_optical_frame", description="The camera's tf frame, where the input names none."
    )
    loop: bool = Field(default=False, description="In the graph, play a file again and again.")
    compress: bool = Field(
        default=False, description="Send frames as JPEG and PNG, for a detector on another machine. It costs CPU."
    )

    @property
    def size(self) -> tuple[int, int] | None:
        return (self.width, self.height) if self.width and self.height else None
