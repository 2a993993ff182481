"""Objects, hidden ones too, as collision objects in MoveIt's planning scene."""

import math
from typing import Any

import numpy as np

from qqstr_ros.msg import Track
from qqstr_ros.nodes.convert.arrays import xyz
from qqstr_ros.nodes.exports import box_of, placed
from qqstr_ros.nodes.layout import Layout

_MOVED = 0.005  # metres
_REFRESH = 2.0  # seconds after which all are sent again, for a planner that has started since


class PlanningScene:
    """Each message changes only these objects. A hand and what it holds are left out, or the arm would collide."""

    def __init__(self, prefix: str) -> None:
        self._prefix, self._refreshed = prefix, -math.inf
        self._sent: dict[int, np.ndarray] = {}

    def changes(self, tracks: Any, layout: Layout | None) -> Any:
        """None if there are none. With no layout, all are removed."""
        from moveit_msgs.msg import CollisionObject
        from moveit_msgs.msg import PlanningScene as Scene
        from shape_msgs.msg import SolidPrimitive

        hands = {track.id for track in tracks.tracks if track.flags & Track.FLAG_HAND}
        free = [it for it in (placed(tracks, layout) if layout else ()) if it.id not in hands and it.presence > 0.5]
        free = [it for it in free if it.parent not in hands or it.state == Track.OCCLUDED]
        gone = self._sent.keys() - {track.id for track in free}
        objects = [CollisionObject(id=f"{self._prefix}object_{it}", operation=CollisionObject.REMOVE) for it in gone]
        self._sent = {key: sent for key, sent in self._sent.items() if key not in gone}
        if is_due := abs(tracks.capture.time - self._refreshed) > _REFRESH:
            self._refreshed = tracks.capture.time
        for track in free:
            assert layout is not None
            pose, size = box_of(track, layout)
            now = np.array([*xyz(pose.position), *size, size[0] * pose.orientation.z])
            if is_due or abs(now - self._sent.get(track.id, np.inf)).max() > _MOVED:
                self._sent[track.id] = now
                solid = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=list(size))
                objects.append(
                    CollisionObject(
                        id=f"{self._prefix}object_{track.id}",
                        pose=pose,
                        primitives=[solid],
                        primitive_poses=[type(pose)()],
                    )
                )
        for each in objects:
            each.header = tracks.header
        scene = Scene(is_diff=True)
        scene.robot_state.is_diff, scene.world.collision_objects = True, objects
        return scene if objects else None
