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
_SIDES = (48, 2048)  # pixels
_RATES = (1, 120)  # frames a second
_LONGEST = 3600  # seconds


def make_scene(
    family: str,
    seed: int,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    roaming: bool = False,
    seconds: float | None = None,
    hard: bool = False,
) -> Scene:
    """The same arguments give the same scene. "tabletop" goes through the stories in turn as the seed rises.

    The options are for scenes on the table, and are explained at `Setup`.
    """
    if family not in FAMILIES:
        raise InputError(f"there is no family of scenes called '{family}'; choose from {', '.join(FAMILIES)}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    setup = Setup(size, fps, roaming, seconds, hard)
    if family == "cater" and setup != Setup():
        raise InputError("CATER's rules fix the camera and the length, so cater scenes take no options for them")
    if family in physics.FAMILIES and setup != Setup():
        raise InputError(f"{family} scenes choose their own camera and length, so they take no options for them")
    _check(setup)
    if family == "cater":
        return cater(seed)
    if family in physics.FAMILIES:
        return physics.FAMILIES[family](seed)
    if family == "demo":
        return demo(seed, setup)
    story = list(STORIES)[seed % len(STORIES)] if family == "tabletop" else family
    return stage_story(story, seed, setup)


def _check(setup: Setup) -> None:
    if setup.size and not (_SIDES[0] <= min(setup.size) <= max(setup.size) <= min(_SIDES[1], 3 * min(setup.size))):
        raise InputError(f"a scene has {_SIDES[0]} to {_SIDES[1]} pixels a side, and no side over 3 times the other")
    if setup.fps is not None and not _RATES[0] <= setup.fps <= _RATES[1]:
        raise InputError(f"a scene has {_RATES[0]} to {_RATES[1]} frames a second, not {setup.fps:g}")
    if setup.seconds is not None and not 0 < setup.seconds <= _LONGEST:
        raise InputError(f"the seconds must be above 0 and at most {_LONGEST}, not {setup.seconds:g}")


def answer_of(family: str, seed: int) -> Answer | None:
    """Whether and when a scene of a physics family breaks its expectation."""
    if family not in physics.FAMILIES:
        return None
    trial = physics.make_trial(Expectation(family), seed)
    return Answer(kind=trial.kind, onset=trial.onset, duration=trial.scene.length / trial.scene.fps)
