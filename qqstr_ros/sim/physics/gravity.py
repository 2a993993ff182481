"""Gravity support: a pole lowers a prop and lets go, or the prop falls or slides in."""

import numpy as np

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.body import Body
from qqstr_ros.sim.physics import moves
from qqstr_ros.sim.physics.dynamics import Launch, Path
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.stage import Stage, require, yawed
from qqstr_ros.sim.shapes import Part, box, cylinder


def _block(stage: Stage) -> Part:
    rng = stage.rng
    height = rng.uniform(0.45, 1.0)
    return box(rng.uniform(0.9, 1.8), rng.uniform(0.9, 1.4), height).at(
        rng.uniform(-0.2, 0.2) * stage.reach, 0, height / 2
    )


def _add_block(stage: Stage, block: Part) -> None:
    stage.add("block", [block.at(*-block.offset)], Role.ENVIRONMENT, position=block.offset)


def _lower(stage: Stage, prop: Prop, block: Part, x: float, base: float, stays: bool) -> tuple[Body, int]:
    """A pole brings the prop down until its base is at a height. Also gives the frame in which the pole lets go."""
    rng, place = stage.rng, np.array([x, 0.0, base + prop.half[2] + 0.002])
    release = stage.frames(rng.uniform(0.8, 1.2))
    stage.length = release + stage.frames(1.3)
    launch = Launch(prop, place, rotation=yawed(rng.uniform(-12, 12)))
    path = stage.simulate([launch], 1.3, (block,))[0]
    frames = np.arange(stage.length)
    way = stage.ceiling(x, 0.0) - base + 0.1
    lowering = np.clip(1 - frames / (release - stage.frames(0.15)), 0, 1)[:, None] * (0, 0, way)
    leaving = np.clip((frames - release + 1) / stage.frames(rng.uniform(0.6, 1.2)), 0, 1)[:, None] * (0, 0, way)
    body = stage.add_prop(prop, path.at(np.zeros(1, int)) if stays else path, release)
    body.position = np.add(body.position, lowering)
    pole = cylinder(rng.uniform(0.03, 0.08), 12.0).at(
        0.5 * prop.half[0] * (prop.form == "duck"), z=6 + 0.97 * prop.half[2]
    )
    stage.add("pole", [pole], Role.AGENT, position=place + lowering + leaving)
    _add_block(stage, block)
    return body, release


def hovering(stage: Stage, wrong: bool) -> int:
    """It is let go beside the block, or well above it."""
    rng, prop, block = stage.rng, stage.prop(), _block(stage)
    x, base = block.offset[0], 2 * block.size[2]
    if rng.random() < 0.7:
        x += stage.side() * (block.size[0] + prop.radius + rng.uniform(0.15, 0.8))
    else:
        base += rng.uniform(0.35, 0.7)
    require(stage.in_view((x, 0.0, base + prop.radius), 3 * prop.radius))
    return _lower(stage, prop, block, x, base, stays=wrong)[1]


def stopped_in_the_air(stage: Stage, wrong: bool) -> int:
    prop = stage.prop()
    path = moves.drop(stage, prop, stage.rng.uniform(-0.6, 0.6) * stage.reach, stage.rng.uniform(-0.5, 0.8))
    frame = int(np.argmax(path.position[:, 2] < prop.half[2] + stage.rng.uniform(0.8, 1.5)))
    require(path.position[frame, 2] > prop.radius + 0.4 and stage.in_view(path.position[frame], 3 * prop.radius))
    stage.length = len(path) + stage.frames(0.6)
    stage.add_prop(prop, path.at(np.arange(frame + 1)) if wrong else path, 3)
    return frame + 3


def past_the_edge(stage: Stage, wrong: bool) -> int:
    """Its centre is beyond the block's edge. In half of the plausible scenes it is inside instead, and it stays."""
    rng, prop, block = (
        stage.rng,
        stage.prop(("cube", "brick", "cylinder", "cone"), stage.rng.uniform(0.25, 0.42)),
        _block(stage),
    )
    beyond, inside = rng.uniform(0.3, 0.7) * prop.half[0], rng.random() < 0.5
    x = block.offset[0] + stage.side() * (block.size[0] + (-beyond if inside and not wrong else beyond))
    return _lower(stage, prop, block, x, 2 * block.size[2], stays=wrong)[1]


def off_the_edge(stage: Stage, wrong: bool) -> int:
    """It slides off a long bench, and goes on at that height."""
    rng, prop, side = stage.rng, stage.prop(), stage.side()
    height, end, speed = rng.uniform(0.6, 1.1), side * rng.uniform(0.1, 0.4) * stage.reach, rng.uniform(2.0, 3.2)
    bench = box(3 * stage.reach, 1.0, height).at(end + side * 1.5 * stage.reach, 0, height / 2)
    start = np.array([side * (stage.reach + 3 * prop.radius), 0.0])
    launch = moves.push(stage, prop, start, np.array([-side, 0.0]), speed, 20 * stage.reach)
    seconds, lift = 2.2 * stage.reach / speed, np.array([0.0, 0.0, height])
    level = stage.simulate([launch], seconds)[0].moved(lift)
    falling = stage.simulate([Launch(**{**vars(launch), "position": launch.position + lift})], seconds, (bench,))[0]
    stage.length = len(level)
    stage.add_prop(prop, level if wrong else falling)
    _add_block(stage, bench)
    return moves.passing(level, end - side * prop.radius)


def sinking(stage: Stage, wrong: bool) -> int:
    """It is set down on the block or the floor, and goes through."""
    rng, prop, block = stage.rng, stage.prop(), _block(stage)
    on_block, speed = rng.random() < 0.7, rng.uniform(0.5, 3.0)
    x = block.offset[0] + (0.0 if on_block else stage.side() * (block.size[0] + 3 * prop.radius))
    require(prop.radius < 0.9 * min(block.size[:2]))
    body, release = _lower(stage, prop, block, x, 2 * block.size[2] * on_block, stays=True)
    start = release + stage.frames(rng.uniform(0.0, 0.3))
    if wrong:
        depth = np.clip((np.arange(stage.length) - start) * speed / stage.fps, 0, 2.1 * prop.half[2])
        body.position = np.subtract(body.position, depth[:, None] * (0, 0, 1))
    return start + stage.frames(0.5 * prop.half[2] / speed)


def falling_through(stage: Stage, wrong: bool) -> int:
    """It falls on to the block, and into it."""
    prop, block = stage.prop(), _block(stage)
    top = 2 * block.size[2]
    require(prop.radius < 0.8 * min(block.size[:2]) and 2 * prop.radius < top < stage.eye[2] - 0.6)
    launch = Launch(prop, (block.offset[0], 0.0, stage.ceiling(block.offset[0], 0.0) + 2 * prop.radius))
    path: Path = stage.simulate([launch], 1.7, () if wrong else (block,))[0]
    stage.length = len(path) + 5
    stage.add_prop(prop, path, 5)
    _add_block(stage, block)
    return int(np.argmax(path.position[:, 2] < top)) + 5


STORIES = (
    hovering,
    past_the_edge,
    sinking,
    stopped_in_the_air,
    past_the_edge,
    off_the_edge,
    falling_through,
    hovering,
    sinking,
)
