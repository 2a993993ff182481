"""Every tabletop story, and how one becomes a scene."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sim.body import TARGET
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.tabletop import boxes, clutter, cups, screens, work
from qqstr_ros.sim.tabletop.recording import record
from qqstr_ros.sim.tabletop.rig import Rig, Setup
from qqstr_ros.sim.tabletop.stage import Stage

_TRIES = 20


@dataclass(frozen=True)
class Story:
    script: Callable[[Stage], None]
    half_width: float  # metres of table on either side that the camera takes in
    elevations: tuple[float, float]  # degrees by which the camera may look down
    opens_hidden: bool = False
    always_roams: bool = False
    is_still_life: bool = False


STORIES = {
    "shell_game": Story(cups.shell_game, 0.32, (10, 55)),
    "nesting": Story(cups.nesting, 0.33, (12, 55)),
    "put_in_box": Story(boxes.put_in_box, 0.33, (10, 42)),
    "look_alike": Story(boxes.look_alike, 0.35, (10, 42)),
    "left_behind": Story(screens.left_behind, 0.33, (8, 45)),
    "passing_box": Story(screens.passing_box, 0.33, (8, 45)),
    "cup_behind_screen": Story(cups.cup_behind_screen, 0.37, (8, 38)),
    "rolling_ball": Story(screens.rolling_ball, 0.37, (8, 45)),
    "leaves_and_returns": Story(cups.leaves_and_returns, 0.3, (10, 55)),
    "hidden_at_start": Story(cups.hidden_at_start, 0.26, (10, 55), opens_hidden=True),
    "drawer": Story(boxes.drawer, 0.33, (32, 58)),
    "cartons": Story(boxes.cartons, 0.35, (12, 45)),
}
SPECIALS = {
    "drawer_away": Story(boxes.drawer_away, 0.33, (40, 58), always_roams=True),
    "work": Story(work.work, 0.4, (25, 42)),
    "clutter": Story(clutter.clutter, 0.3, (25, 70), is_still_life=True),
}


def stage_story(name: str, seed: int, setup: Setup) -> Scene:
    story = (STORIES | SPECIALS)[name]
    setup = replace(setup, roaming=setup.roaming or story.always_roams, hard=setup.hard or story.is_still_life)
    for attempt in range(_TRIES):
        rng = np.random.default_rng([seed, zlib.crc32(name.encode()), attempt])
        stage = Stage(rng, setup, Rig.draw(rng, setup, story.half_width, story.elevations))
        story.script(stage)
        if not setup.hard:
            stage.add_bystanders(int(rng.integers(0, 7)))
        elif not story.is_still_life:
            _harden(stage)
        scene = record(stage, f"{name}_{seed}", seed)
        if story.is_still_life or _is_fair(scene, story):
            return scene
    raise InputError(f"no {name} scene shows its target and then hides it at this size and rate; raise them")


def _harden(stage: Stage) -> None:
    """The same story, with print on its props, clutter round them, and often a robot in place of the person."""
    for prop in stage.props:
        prop.print_size = stage.rng.uniform(0.025, 0.09) * (stage.rng.random() < 0.5 and prop.height > 0.06)
    if stage.rng.random() < 0.5:
        for hand in stage.hands:
            hand.is_robot, hand.arm, hand.skin, hand.sleeve = True, "joined", (0.15, 0.15, 0.17), (0.9, 0.9, 0.92)
    stage.add_bystanders(int(stage.rng.integers(4, 16)), clutter.household)


def _is_fair(scene: Scene, story: Story) -> bool:
    """The camera gets a clear first look at the target, and later loses sight of it."""
    sights = scene.sights[:, TARGET]
    clear = (sights["share"] > 0.8) & (sights["visible"][:, :2] > 0).all(axis=1)
    hidden = (sights["share"] == 0) & (sights["amodal"][:, 2] > 0)
    introduced = clear.any() if story.opens_hidden else clear[0]
    return bool(introduced and hidden[clear.argmax() :].sum() >= 0.25 * scene.fps)
