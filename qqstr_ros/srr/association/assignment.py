"""One assignment of detections to objects, by auction over the sparse pairs, and how nearly it went the other way."""

import math

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection, Pair
from qqstr_ros.srr.records import NOBODY, Track

_LEAST_RAISE = 0.01  # the total gain ends within this much a detection of the best


@piece
def assign(tracks: Rows[Track], detections: Rows[Detection], pairs: Rows[Pair]) -> None:
    """Bertsekas's auction. A detection may always stay alone, for no gain."""
    for first in range(len(detections)):
        bidder = first
        while bidder != NOBODY:
            bidder = _bid(tracks, detections, pairs, bidder)
    for index in range(len(detections)):
        if detections[index].owner != NOBODY:
            tracks[detections[index].owner].detection = index


@piece
def _bid(tracks: Rows[Track], detections: Rows[Detection], pairs: Rows[Pair], bidder: int) -> int:
    """Bid for the best object at today's prices, and return the detection that was outbid."""
    detection = detections[bidder]
    detection.won = detection.owner = NOBODY
    best = second = 0.0
    for index in range(detection.first_pair, detection.first_pair + detection.pairs):
        profit = pairs[index].gain - tracks[pairs[index].track].price
        if profit > best:
            best, second, detection.won = profit, best, index
        else:
            second = max(second, profit)
    if detection.won == NOBODY:
        return NOBODY
    detection.owner = pairs[detection.won].track
    track = tracks[detection.owner]
    track.price += best - second + _LEAST_RAISE
    outbid, track.bidder = track.bidder, bidder
    return outbid


@piece
def note_twins(tracks: Rows[Track], detections: Rows[Detection], pairs: Rows[Pair], detection: Detection) -> None:
    """Where two objects could have swapped detections, tell each the odds, so that their contents can doubt."""
    if detection.owner == NOBODY:
        return
    owner = tracks[detection.owner]
    for pair in pairs[detection.first_pair : detection.first_pair + detection.pairs]:
        rival = tracks[pair.track]
        if pair.track == detection.owner or not (rival.id and owner.id):
            continue
        change = pair.gain - pairs[detection.won].gain
        if rival.detection != NOBODY:
            other = detections[rival.detection]
            change -= pairs[other.won].gain
            for crossed in pairs[other.first_pair : other.first_pair + other.pairs]:
                if crossed.track == detection.owner:
                    change += crossed.gain
        odds = math.exp(min(change, 0.0))
        if odds > owner.twin_odds:
            owner.twin, owner.twin_odds = pair.track, odds
        if odds > rival.twin_odds:
            rival.twin, rival.twin_odds = detection.owner, odds
