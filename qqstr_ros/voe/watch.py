"""All five expectations, over one unbroken spell of frames."""

from collections.abc import Iterator

from qqstr_ros.scene.network import Network
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.voe import arrivals
from qqstr_ros.voe.absence import Absence
from qqstr_ros.voe.expectations import collision, constancy, continuity, gravity, permanence
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.ledger import follow
from qqstr_ros.voe.looks import look_at
from qqstr_ros.voe.past import Past
from qqstr_ros.voe.roles import assign_roles, note_habits
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import sight
from qqstr_ros.voe.thing import Thing
from qqstr_ros.voe.trust import Flicker, Turmoil, review_trust

_MOST_ABSENT = 16
_REMEMBERED = 10.0  # seconds, for an absent thing about which no alarm can come any more


class Watch:
    def __init__(self, roles: Network, forms: Network) -> None:
        self._roles, self._forms = roles, forms
        self.present: list[Thing] = []
        self._absent: list[Thing] = []
        self._past, self._turmoil, self._flicker = Past(), Turmoil(), Flicker()

    def update(self, tracks: Tracks, outlook: Outlook) -> list[Finding]:
        sightings, covers = sight(tracks.evidence, outlook)
        ids = dict(zip(tracks.rows["detection"].tolist(), tracks.rows["id"].tolist(), strict=True))
        before, self.present = self.present, follow(self.present, sightings, ids, outlook.time)
        for thing in self.present:
            if (known := ids.get(thing.last.row, thing.id)) != thing.id:
                thing.id, thing.name = known, tracks.name(known)
        note_habits(self.present, outlook)
        assign_roles(self.present, outlook, self._roles)
        if self._turmoil.update(self.present, outlook):
            self._start_again(outlook)
            return []
        for thing in self.present:
            review_trust(thing, self.present, outlook)
        assert tracks.evidence.patches is not None
        look_at(self.present, tracks.evidence.patches, covers, self._forms, outlook.metric)
        lost = [thing for thing in before if thing.last.time < outlook.time]
        self._flicker.update(lost, outlook)
        passing = [thing for thing in lost if thing.newcomer and thing.trusted and thing.best.whole]
        findings = [finding for thing in passing for finding in self._settle(thing, outlook)]
        self._note_absences(lost, outlook, tracks)
        findings += [*self._arrivals(outlook), *self._in_view(outlook), *self._out_of_sight(outlook)]
        self._past.add(outlook, self.present)
        return [finding for finding in findings if finding is not None and finding.thing.free and finding.thing.trusted]

    def _start_again(self, outlook: Outlook) -> None:
        self._absent = []
        if self._turmoil.blinded:
            self._past = Past()
        self._past.add(outlook, self.present)
        for thing in self.present:
            thing.trusted, thing.newcomer, thing.origins = False, False, []
            thing.looks.clear()

    def _note_absences(self, lost: list[Thing], outlook: Outlook, tracks: Tracks) -> None:
        for thing in lost:
            thing.absence = Absence(thing, outlook, self.present)
            for holder in thing.absence.merged:
                holder.looks.clear()
            # It was glimpsed on its way, as in a gap between screens: what it may be is now further on.
            for origin in self._absent if thing.newcomer else ():
                if origin.absence and (origin in thing.origins or arrivals.is_on_the_way(thing, origin.absence)):
                    origin.absence.glimpsed(thing.absence)
        self._absent = [thing for thing in (*self._absent, *lost) if self._matters(thing, outlook.time)][-_MOST_ABSENT:]
        for thing in self.present:
            if thing.seen == 1:
                thing.origins = [o for o in self._absent if o.absence and o.absence.could_be_at(thing.last, outlook)]
        for thing in self._absent:
            assert thing.absence is not None
            thing.absence.update(outlook, self.present, tracks)

    @staticmethod
    def _matters(thing: Thing, time: float) -> bool:
        absence = thing.absence
        if absence is None or absence.left or not thing.trusted or (thing.newcomer and thing.origins):
            return False
        open_case = thing.free and not (absence.excused or absence.reported)
        return open_case or time - (absence.empty_since or absence.start) < _REMEMBERED

    def _settle(self, thing: Thing, outlook: Outlook) -> tuple[Finding | None, Finding | None]:
        thing.newcomer = False
        arrival = arrivals.settle(thing, self._absent, self._past, outlook)
        if arrival.absence is not None:
            self._resume(arrival.absence.thing, thing)
        return permanence.from_nowhere(arrival), continuity.broken_path(arrival)

    def _arrivals(self, outlook: Outlook) -> Iterator[Finding | None]:
        for thing in self.present:
            if thing.newcomer and arrivals.is_ready(thing):
                yield from self._settle(thing, outlook)
            elif thing.origins and not thing.newcomer:
                thing.origins = [origin for origin in thing.origins if origin in self._absent]
                for origin in thing.origins:
                    if origin.absence and arrivals.takes_the_place(thing, origin.absence, outlook):
                        self._resume(origin, thing)
                        break

    def _resume(self, old: Thing, new: Thing) -> None:
        arrivals.resume(old, new)
        self._absent.remove(old)
        old.absence, new.origins = None, []

    def _in_view(self, outlook: Outlook) -> Iterator[Finding | None]:
        for thing in self.present:
            if thing.free and self._flicker.affects(thing):
                thing.looks.clear()
            elif thing.free and thing.trusted and not thing.newcomer:
                if outlook.grounded:
                    yield gravity.sinking(thing, self.present)
                    yield gravity.unsupported(thing, self.present, outlook)
                    yield collision.passed_through(thing, self.present)
                    yield collision.moved_untouched(thing, self.present + self._absent)
                yield continuity.jumped(thing)
                yield constancy.changed(thing)

    def _out_of_sight(self, outlook: Outlook) -> Iterator[Finding | None]:
        arriving = [thing for thing in self.present if thing.newcomer]
        for thing in self._absent:
            absence = thing.absence
            if absence is None or absence.reported or any(arrivals.may_be(other, absence) for other in arriving):
                continue
            if outlook.grounded:
                yield gravity.fell_through(absence, self.present, outlook.time)
            if not absence.excused:
                yield permanence.gone(absence, outlook.time)
                yield continuity.vanished(absence, outlook.time)
