"""Puts events into words."""

from collections.abc import Iterator

from qqstr_ros.scene.events import Event, Kind
from qqstr_ros.scene.tracks import NO_PARENT, Tracks
from qqstr_ros.sra.story import Turn, Whereabouts

_WHERE = ("in view", "behind {}", "in {}", "out of view", "missing")
_MOVES = {
    Whereabouts.BEHIND: (Kind.HIDDEN, "{name} went behind {parent} at {at}"),
    Whereabouts.INSIDE: (Kind.HIDDEN, "{name} went into {parent} at {at}"),
    Whereabouts.AWAY: (Kind.LEFT, "{name} went out of view at {at}"),
    Whereabouts.MISSING: (
        Kind.MISSING,
        "{name} is not in any place where it should be, and has been unseen since {at}",
    ),
}
_RETURNS = {
    Whereabouts.BEHIND: "{name} came out from behind {parent} at {at}",
    Whereabouts.INSIDE: "{name} came out of {parent} at {at}",
    Whereabouts.AWAY: "{name} came back into view at {at}",
    Whereabouts.MISSING: "{name} was found again at {at}",
}


def events_of(telling: tuple, tracks: Tracks, start: float) -> Iterator[Event]:
    """The events for one record of story.TELLING. Sentences count seconds from the first frame."""
    turn, object_id, before, before_parent, after, after_parent, time, confidence = telling
    name, at = tracks.name(object_id), f"{time - start:.1f} s"

    def called(parent: int) -> str:
        return "something unseen" if parent == NO_PARENT else tracks.name(parent)

    def event(kind: Kind, parent: int, sentence: str) -> Event:
        return Event(tracks.number, tracks.stamp, kind, object_id, parent if parent > 0 else None, confidence, sentence)

    if turn == Turn.ENTERED:
        yield event(Kind.ENTERED, after_parent, f"{name} was first seen at {at}")
    elif turn == Turn.MOVED_ON:
        kind, sentence = _MOVES[after]
        yield event(kind, after_parent, sentence.format(name=name, parent=called(after_parent), at=at))
    elif turn == Turn.RECONSIDERED:
        was, now = _WHERE[before].format(called(before_parent)), _WHERE[after].format(called(after_parent))
        yield event(Kind.CORRECTED, after_parent, f"{name} is not {was} after all, but {now}")
    elif turn == Turn.CAME_BACK:
        yield event(
            Kind.REAPPEARED, before_parent, _RETURNS[before].format(name=name, parent=called(before_parent), at=at)
        )
    elif turn == Turn.CAME_BACK_ELSEWHERE:
        yield event(Kind.CORRECTED, before_parent, f"{name} was not in {called(before_parent)} after all")
        yield event(Kind.REAPPEARED, NO_PARENT, f"{name} turned up elsewhere at {at}")
    elif turn == Turn.TAKEN:
        yield event(Kind.TAKEN, after_parent, f"{name} was taken by {called(after_parent)} at {at}")
    elif turn == Turn.PUT_DOWN:
        where = "down" if after_parent == NO_PARENT else f"into {called(after_parent)}"
        yield event(Kind.PUT_DOWN, before_parent, f"{name} was put {where} by {called(before_parent)} at {at}")
    elif turn == Turn.MERGED:
        yield event(Kind.CORRECTED, NO_PARENT, f"{name} turned out to be {called(after_parent)} at {at}")
    else:
        yield event(Kind.LEFT, NO_PARENT, f"{name} is no longer tracked from {at}")
