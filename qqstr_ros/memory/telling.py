"""Takes what the robot tells: into the memory, and as facts for the reasoner."""

from qqstr_ros.memory.entries import Entry
from qqstr_ros.memory.keeper import Keeper
from qqstr_ros.memory.words import fit, terms_of
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Description, Fact, Telling
from qqstr_ros.scene.tracks import State

_TOLD = "told"


class Listener:
    """Each method gives the facts for the reasoner and a sentence, or raises InputError and changes nothing."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper, self._memory = keeper, keeper.memory

    def tell(
        self, kind: int, found: list[Entry], containers: list[Entry], gripper: str = "", name: str = ""
    ) -> tuple[list[Fact], str]:
        if kind == Telling.WIPE:
            self._keeper.wipe()
            return [Fact(Telling.WIPE)], "everything is forgotten"
        if kind == Telling.RELEASED:
            return self._release(found, *self._gripper(gripper))
        (entry,) = found
        if kind == Telling.GRASPED:
            return self._grasp(entry, *self._gripper(gripper))
        if kind == Telling.INSIDE:
            return self._put_inside(entry, containers[0])
        if kind == Telling.NAMED:
            return [], self._name(entry, " ".join(name.split()))
        self._keeper.forget(entry.id)
        return [Fact(Telling.FORGET, entry.id)], f"{entry.title} is forgotten"

    def single_out(self, query: str, matches: list[Entry]) -> Entry:
        """The best match, unless another one that is still there fits the words as well."""
        if not query.strip():
            raise InputError("name the object, in words or by its id")
        if not matches:
            raise InputError(self._memory.no_match(query))
        terms = terms_of(query)
        rivals = [each for each in matches if not each.is_gone and 0 < fit(terms, each) >= fit(terms, matches[0])]
        if len(rivals) > 1:
            raise InputError(f"{query!r} may be {' or '.join(each.title for each in rivals)}; give its id")
        return matches[0]

    def _gripper(self, name: str) -> tuple[int, str]:
        known = list(self._keeper.grippers)
        if name not in known and (name or len(known) != 1):
            raise InputError(
                f"{name!r} is not among the camera's gripper_frames ({', '.join(known) or 'none are set'})"
            )
        return (known.index(name), name) if name else (0, known[0])

    def _grasp(self, entry: Entry, row: int, gripper: str) -> tuple[list[Fact], str]:
        if entry.id not in self._memory.tracked or entry.is_hand:
            raise InputError(f"{entry.title} {'is a hand' if entry.is_hand else 'has not been found in this scene'}")
        entry.held_by = gripper
        return [Fact(Telling.GRASPED, entry.id, gripper=row)], self._record(entry, f"was grasped by {gripper}")

    def _release(self, found: list[Entry], row: int, gripper: str) -> tuple[list[Fact], str]:
        held = found or [each for each in self._memory.entries.values() if each.held_by == gripper]
        if not held:
            raise InputError(f"{gripper} was not said to hold anything")
        lines = [self._record(entry, f"was released by {gripper}") for entry in held]
        for entry in held:
            self._note_put_down(entry, gripper)
        return [Fact(Telling.RELEASED, entry.id, gripper=row) for entry in held], "; ".join(lines)

    def _put_inside(self, entry: Entry, container: Entry) -> tuple[list[Fact], str]:
        if container.is_gone:
            raise InputError(f"{container.title} has gone")
        if (
            entry.id in (container.id, *(each.id for each in self._memory.answer(container).containers))
            or entry.is_hand
        ):
            raise InputError(f"{entry.title} cannot be in {container.title}")
        line = self._record(entry, f"is now in {container.title}")
        if entry.held_by:
            self._note_put_down(entry, entry.held_by)
        entry.state, entry.parent, entry.confidence, entry.presence = State.CONTAINED, container.id, 1.0, 1.0
        if {entry.id, container.id} <= self._memory.tracked:
            return [Fact(Telling.INSIDE, entry.id, container.id)], line
        self._keeper.release(entry.id)  # the reasoner does not know them both, so the memory alone holds this
        entry.places, entry.position = [[container.id, 1.0, *container.anchor]], container.position
        return [Fact(Telling.FORGET, entry.id)], line

    def _note_put_down(self, entry: Entry, gripper: str) -> None:
        assert self._memory.run is not None
        entry.held_by, entry.moved_by, entry.moved_at = "", gripper, self._memory.run.time

    def _name(self, entry: Entry, name: str) -> str:
        if not name:
            raise InputError("the name is empty")
        line = self._record(entry, f"is now called {name}")
        self._keeper.describe(Description(entry.id, name))
        return line

    def _record(self, entry: Entry, what: str) -> str:
        self._keeper.record(entry, _TOLD, line := f"{entry.title} {what}")
        return line
