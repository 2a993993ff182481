"""Where tracks keep being born and ending at once, perception errs, and a new one has more to prove."""

from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.existence.records import FLICKER_CELLS
from qqstr_ros.srr.measures import chance
from qqstr_ros.srr.records import Track, World

_CROWDED = 30.0  # seconds
_FADING = 0.1  # 1/s


@piece
def _cell(world: World, track: Track) -> tuple[int, int]:
    x, y = track.center[0] / world.picture[0], track.center[1] / world.picture[1]
    return int(min(max(y * FLICKER_CELLS, 0), FLICKER_CELLS - 1)), int(
        min(max(x * FLICKER_CELLS, 0), FLICKER_CELLS - 1)
    )


@piece
def flicker_at(world: World, track: Track) -> float:
    """About how many tracks came to nothing there in the last ten seconds."""
    return world.flicker[_cell(world, track)] * world.flicker_scale


@piece
def count_flicker(world: World, track: Track) -> None:
    """In a crowd of plain boxes, a short track is as likely someone who was soon hidden."""
    middle_row, middle_column = _cell(world, track)
    weight = 1.0 if world.has_shapes else 1 / (1 + _CROWDED * world.birth_rate)
    for row in range(max(middle_row - 1, 0), min(middle_row + 2, FLICKER_CELLS)):
        for column in range(max(middle_column - 1, 0), min(middle_column + 2, FLICKER_CELLS)):
            world.flicker[row, column] += (
                weight * 0.5 ** (abs(row - middle_row) + abs(column - middle_column)) / world.flicker_scale
            )


@piece
def fade_flicker(world: World) -> None:
    """One scale fades for all cells, until it runs out of digits."""
    world.flicker_scale *= 1 - chance(_FADING, world.dt)
    if world.flicker_scale < 1e-6:
        for row in range(FLICKER_CELLS):
            for column in range(FLICKER_CELLS):
                world.flicker[row, column] *= world.flicker_scale
        world.flicker_scale = 1.0
