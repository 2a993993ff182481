"""A simulated scene as a source of frames."""

from collections.abc import Iterator

from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.source import Source
from qqstr_ros.sim.scenes import make_scene


class SimulatedSource(Source):
    """Colour and depth, as an RGB-D camera gives them."""

    def __init__(self, family: str = "demo", seed: int = 0, *, masks: bool = False, noise: bool = False) -> None:
        self.scene = make_scene(family, seed)
        super().__init__(self.scene.name, self.scene.fps, self.scene.length)
        self._masks, self._noise = masks, noise

    def __iter__(self) -> Iterator[Frame]:
        return self.scene.frames(masks=self._masks, noise=self._noise)
