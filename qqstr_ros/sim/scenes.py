"""Every family of scenes, by name."""

from qqstr_ros.evaluation.violations import Answer
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Expectation
from qqstr_ros.sim.cater import cater
from qqstr_ros.sim.physics import families as physics
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.tabletop.demo import demo
from qqstr_ros.sim.tabletop.rig import Setup
from qqstr_ros.sim.tabletop.stories import SPECIALS, STORIES, stage_story

FAMILIES = ("cater", "tabletop", *STORIES, *SPECIALS, "demo", *physics.FAMILIES)
_SMALLEST = 48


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
    setup = Setup(size, fps, roaming, seconds)
    if family == "cater" and setup != Setup():
        raise InputError("CATER's rules fix the camera and the length, so cater scenes take no options for them")
    if family in physics.FAMILIES and setup != Setup():
        raise InputError(f"{family} scenes choose their own camera and length, so they take no options for them")
    if size and (min(size) < _SMALLEST or max(size) > 3 * min(size)):
        raise InputError(f"a scene needs {_SMALLEST} pixels a side, and one side at most 3 times the other")
    if family == "cater":
        return cater(seed)
    if family in physics.FAMILIES:
        return physics.FAMILIES[family](seed)
    if family == "demo":
        return demo(seed, setup)
    story = list(STORIES)[seed % len(STORIES)] if family == "tabletop" else family
    return stage_story(story, seed, setup)


def answer_of(family: str, seed: int) -> Answer | None:
    """Whether and when a scene of a physics family breaks its expectation."""
    if family not in physics.FAMILIES:
        return None
    trial = physics.make_trial(Expectation(family), seed)
    return Answer(kind=trial.kind, onset=trial.onset, duration=trial.scene.length / trial.scene.fps)
