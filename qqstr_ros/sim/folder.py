"""Writes a scene as a sequence folder, and its truth as a table."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import yaml
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.sim.scene import Scene


def write_folder(scene: Scene, frames: Iterable[Frame], folder: Path) -> None:
    folder.mkdir()
    _write_sidecars(scene, folder)
    rows = []
    for frame in frames:
        for part, picture in (("rgb", frame.color), ("depth", frame.depth), ("mask", frame.mask)):
            if picture is not None:
                (folder / part).mkdir(exist_ok=True)
                (folder / part / f"{frame.number:06d}.png").write_bytes(cv2.imencode(".png", picture)[1].tobytes())
        if (seen := frame.detections) is not None and seen.scores is not None:
            labels = seen.labels or [""] * len(seen)
            found = zip(seen.boxes.round(2), seen.scores, labels, strict=True)
            rows += [(frame.number, -1, *box, score, label) for box, score, label in found]
    if rows:
        table = pd.DataFrame(rows, columns=["frame", "id", "x", "y", "w", "h", "conf", "label"])
        table.to_csv(folder / "detections.csv", index=False)


def write_truth(scene: Scene, path: Path) -> None:
    truth = scene.truth
    truth.assign(parent=truth["parent"].astype("Int64").mask(truth["parent"] == NO_PARENT)).to_csv(path, index=False)


def _write_sidecars(scene: Scene, folder: Path) -> None:
    width, height = scene.camera.size
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={scene.fps:.10g}\nseqLength={scene.length}\nimWidth={width}\nimHeight={height}\n"
    )
    matrix = {"rows": 3, "cols": 3, "data": scene.camera.matrix.ravel().tolist()}
    info = {"image_width": width, "image_height": height, "camera_matrix": matrix}
    (folder / "camera_info.yaml").write_text(yaml.safe_dump(info, default_flow_style=None, sort_keys=False))
    if scene.odometry is not None:
        turns = Rotation.from_matrix(scene.odometry[:, :3, :3]).as_quat()
        poses = np.column_stack([np.arange(scene.length) / scene.fps, scene.odometry[:, :3, 3], turns])
        np.savetxt(folder / "poses.txt", poses, fmt="%.9f")
