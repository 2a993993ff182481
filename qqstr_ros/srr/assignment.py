"""One assignment of sightings to things, by auction over the sparse pairs, and how nearly it went the other way."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.records import NOBODY

_LEAST_RAISE = 0.01  # the total gain ends within this much a sighting of the best


@piece
def assign(things: np.ndarray, sightings: np.ndarray, pairs: np.ndarray) -> None:
    """Bertsekas's auction. A sighting may always stay alone, for no gain."""
    for first in range(len(sightings)):
        bidder = first
        while bidder != NOBODY:
            bidder = _bid(things, sightings, pairs, bidder)
    for index in range(len(sightings)):
        if sightings[index].owner != NOBODY:
            things[sightings[index].owner].sighting = index


@piece
def _bid(things: np.ndarray, sightings: np.ndarray, pairs: np.ndarray, bidder: int) -> int:
    """Bid for the best thing at today's prices, and return the sighting that was outbid."""
    sighting = sightings[bidder]
    sighting.won = sighting.owner = NOBODY
    best = second = 0.0
    for index in range(sighting.first_pair, sighting.first_pair + sighting.pairs):
        profit = pairs[index].gain - things[pairs[index].thing].price
        if profit > best:
            best, second, sighting.won = profit, best, index
        else:
            second = max(second, profit)
    if sighting.won == NOBODY:
        return NOBODY
    sighting.owner = pairs[sighting.won].thing
    thing = things[sighting.owner]
    thing.price += best - second + _LEAST_RAISE
    outbid, thing.bidder = thing.bidder, bidder
    return outbid


@piece
def note_twins(things: np.ndarray, sightings: np.ndarray, pairs: np.ndarray, sighting: Record) -> None:
    """Where two things could have swapped sightings, tell each the odds, so that their contents can doubt."""
    if sighting.owner == NOBODY:
        return
    owner = things[sighting.owner]
    for pair in pairs[sighting.first_pair : sighting.first_pair + sighting.pairs]:
        rival = things[pair.thing]
        if pair.thing == sighting.owner or not (rival.id and owner.id):
            continue
        change = pair.gain - pairs[sighting.won].gain
        if rival.sighting != NOBODY:
            other = sightings[rival.sighting]
            change -= pairs[other.won].gain
            for crossed in pairs[other.first_pair : other.first_pair + other.pairs]:
                if crossed.thing == sighting.owner:
                    change += crossed.gain
        odds = math.exp(min(change, 0.0))
        if odds > owner.twin_odds:
            owner.twin, owner.twin_odds = pair.thing, odds
        if odds > rival.twin_odds:
            rival.twin, rival.twin_odds = sighting.owner, odds
