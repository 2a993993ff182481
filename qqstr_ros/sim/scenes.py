"""Every family of scenes, by name."""

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sim.cater import cater
from qqstr_ros.sim.physics import families as physics
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.tabletop.demo import demo
from qqstr_ros.sim.tabletop.rig import Setup
from qqstr_ros.sim.tabletop.stories import SPECIALS, STORIES, stage_story

FAMILIES = ("cater", "tabletop", *STORIES, *SPECIALS, "demo", *physics.FAMILIES)


def make_scene(
    family: str,
    seed: int,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    roaming: bool = False,
    seconds: float | None = None,
) -> Scene:
    """The same arguments give the same scene. "tabletop" goes through the stories in turn as the seed rises.

    The options are for scenes on the table, and are explained at `Setup`.
    """
    if family not in FAMILIES:
        raise InputError(f"there is no family of scenes called '{family}'; choose from {', '.join(FAMILIES)}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    if family == "cater":
        return cater(seed)
    if family in physics.FAMILIES:
        return physics.FAMILIES[family](seed)
    if family == "demo":
        return demo(seed, Setup(size, fps, roaming))
    story = list(STORIES)[seed % len(STORIES)] if family == "tabletop" else family
    return stage_story(story, seed, Setup(size, fps, roaming, seconds))
