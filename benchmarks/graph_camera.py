"""The camera node of benchmarks.graph: it delivers pictures from a file as a 30 Hz driver would."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qqstr_ros.nodes.process import main

FPS = 30


def make() -> Any:
    import numpy as np

    from qqstr_ros.nodes.camera import CameraNode
    from qqstr_ros.scene.camera import Camera
    from qqstr_ros.scene.frame import Frame
    from qqstr_ros.scene.source import Source

    class Driver(Source):
        """Plays forwards and backwards for ever. A picture that is not fetched in time is overwritten."""

        def __init__(self, folder: Path) -> None:
            super().__init__("driver", FPS)
            self._folder, self._closed = folder, False

        def __iter__(self) -> Iterator[Frame]:
            width, height, *intrinsics = np.load(self._folder / "camera.npy").tolist()
            camera, count = Camera(int(width), int(height), *intrinsics), len(list(self._folder.glob("color*")))
            start, tick = time.time(), 0
            for number in itertools.takewhile(lambda _: not self._closed, itertools.count(1)):
                tick = max(tick + 1, int((time.time() - start) * FPS))
                time.sleep(max(0.0, start + tick / FPS - time.time()))
                index = abs((tick + count - 1) % (2 * count - 2) - count + 1)
                pictures = (np.load(self._folder / f"{part}{index}.npy") for part in ("color", "depth"))
                yield Frame(number, start + tick / FPS, camera, *pictures)

        def close(self) -> None:
            self._closed = True

    class DrivenCamera(CameraNode):
        def open(self, parameters: Any) -> Source:
            return Driver(Path(parameters.path))

    return DrivenCamera()


if __name__ == "__main__":
    main("camera", make)
