"""Carries masks from one frame to the next: each is shifted until it fits, checked pixel by pixel, and filled out."""

from dataclasses import replace

import cv2
import numpy as np

from qqstr_ros.perception.segmenter.outlines import Outlines, Template, area_of, grown, pixels_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece

_SAMPLES = 96  # pixels of an object that vote on its shift
_SPEED = 1.5  # picture widths a second by which an object may differ from its prediction
_INERTIA = 0.004  # misfit for each pixel of that difference
_FEW = 48  # pixels: fewer match by chance, so that the prediction counts for more
_RENEW = 0.7  # a template that fits less is replaced by what is seen now
_STRAYS = 0.08  # share of a still object's pixels that may change for no reason
_BEFORE = 0.85  # times its distance
_FRINGE = 3  # pixels
_GROWTH = 4  # pixels a frame
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))

_Picture = tuple[np.ndarray, np.ndarray]  # colour, and metres or 0


def carry(outlines: Outlines, view: View) -> Outlines:
    elapsed = max(abs(view.frame.time - outlines.view.frame.time), 1e-3)
    reach = int(np.clip(_SPEED * elapsed * view.camera.width, 6, 40))
    templates, stands = [], np.zeros(len(outlines.templates) + 1, bool)
    owners, misfits = np.zeros_like(outlines.owners), np.ones(outlines.owners.shape, np.float32)
    for index, template in enumerate(outlines.templates, 1):
        then, now = _comparable(template.view, view)
        guess = template.shift + np.rint(template.velocity * elapsed).astype(np.int32)
        shift, approach = _locate(template.pixels, then, now, template.shift, guess, template.approach, reach)
        _claim(template.pixels, then, now, shift, approach, index, owners, misfits)
        stands[index] = shift.any() and template.stands
        velocity = (template.velocity + (shift - template.shift) / elapsed) / 2
        templates.append(
            replace(
                template,
                shift=shift,
                travel=template.travel + shift - template.shift,
                velocity=velocity,
                approach=approach,
            )
        )
    owners[view.bare & stands.take(owners)] = 0  # what stood on the support does not become a patch of it
    found = np.bincount(owners.ravel(), minlength=len(templates) + 1)[1:]
    owners = cv2.medianBlur(owners.astype(np.uint8), 3).astype(np.int32)
    _grow(owners, *_comparable(view, outlines.view))
    areas = np.bincount(owners.ravel(), minlength=len(templates) + 1)[1:]
    for index, template in enumerate(templates):
        fit = found[index] / max(len(template.pixels), areas[index])
        templates[index] = template = replace(template, fit=min(fit, template.fit))
        if _RENEW / 2 < fit < _RENEW and areas[index]:
            pixels = pixels_of(owners == index + 1)
            templates[index] = replace(template, view=view, pixels=pixels, shift=0 * template.shift, approach=0.0)
    return Outlines(view, owners, templates)


def _comparable(first: View, second: View) -> tuple[_Picture, _Picture]:
    return first.like(second).soft, second.like(first).soft


@piece
def _misfit(then: _Picture, y: int, x: int, now: _Picture, v: int, u: int, approach: float) -> float:
    """Under 1 if two pixels may show one point: colours within noise and shading, depths within noise."""
    change = brightness = 0.0
    for channel in range(3):
        a, b = float(then[0][y, x, channel]), float(now[0][v, u, channel])
        change, brightness = change + abs(a - b), brightness + max(a, b)
    before, after = then[1][y, x], now[1][v, u]
    step = abs(before - approach - after) / (after * (0.02 + 0.01 * after)) if min(before, after) > 0 else 0.0
    return max(change / (18 + 0.1 * brightness), step)


@piece
def _cost(pixels: np.ndarray, then: _Picture, now: _Picture, dy: int, dx: int, approach: float, most: float) -> float:
    """The mean misfit of some pixels, each counting for 1 at most. It stops once it is past `most`."""
    stride = len(pixels) // _SAMPLES + 1
    total, count = 0.0, (len(pixels) + stride - 1) // stride
    for index in range(0, len(pixels), stride):
        y, x = pixels[index, 0], pixels[index, 1]
        inside = 0 <= y + dy < now[1].shape[0] and 0 <= x + dx < now[1].shape[1]
        total += min(_misfit(then, y, x, now, y + dy, x + dx, approach), 1.0) if inside else 0.6
        if total > most * count:
            break
    return total / count


@kernel
def _locate(
    pixels: np.ndarray, then: _Picture, now: _Picture, last: np.ndarray, guess: np.ndarray, approach: float, reach: int
) -> tuple[np.ndarray, float]:
    """The shift of least cost near the guess, and how much nearer the object is there."""
    best, inertia = last.copy(), _INERTIA * max(1.0, _FEW / len(pixels))
    least = _cost(pixels, then, now, last[0], last[1], approach, 1.0)
    for stride, span in ((2, reach), (1, 1)):
        row, column = (guess[0], guess[1]) if stride > 1 else (best[0], best[1])
        for dy in range(row - span, row + span + 1, stride):
            for dx in range(column - span, column + span + 1, stride):
                penalty = inertia * (
                    1 + min(np.hypot(dy - guess[0], dx - guess[1]), np.hypot(dy - last[0], dx - last[1]))
                )
                if penalty < least:
                    cost = penalty + _cost(pixels, then, now, dy, dx, approach, least - penalty)
                    if cost < least:
                        least, best[0], best[1] = cost, dy, dx
    total, count = 0.0, 1
    for index in range(0, len(pixels), len(pixels) // _SAMPLES + 1):
        y, x, v, u = pixels[index, 0], pixels[index, 1], pixels[index, 0] + best[0], pixels[index, 1] + best[1]
        if 0 <= v < now[1].shape[0] and 0 <= u < now[1].shape[1] and min(then[1][y, x], now[1][v, u]) > 0:
            near = _misfit(then, y, x, now, v, u, approach) < 2
            total, count = total + near * (then[1][y, x] - now[1][v, u] - approach), count + near
    return best, approach + total / count


@kernel
def _claim(
    pixels: np.ndarray,
    then: _Picture,
    now: _Picture,
    shift: np.ndarray,
    approach: float,
    owner: int,
    owners: np.ndarray,
    misfits: np.ndarray,
) -> None:
    """Take the pixels that fit this template better than any other. Its pattern may be off by one pixel."""
    height, width = owners.shape
    for index in range(len(pixels)):
        y, x = pixels[index, 0], pixels[index, 1]
        v, u = y + shift[0], x + shift[1]
        if not (0 <= v < height and 0 <= u < width):
            continue
        misfit = _misfit(then, y, x, now, v, u, approach)
        for dy, dx in _STEPS:
            if misfit >= 1 and 0 <= y + dy < height and 0 <= x + dx < width:
                misfit = min(misfit, max(_misfit(then, y + dy, x + dx, now, v, u, approach), 0.9))
        if misfit < misfits[v, u]:
            misfits[v, u], owners[v, u] = misfit, owner


@kernel
def _grow(owners: np.ndarray, now: _Picture, last: _Picture) -> None:
    """Add the pixels that have just changed, and now look like the object beside them."""
    height, width = owners.shape
    queue, count = np.empty((owners.size, 5), np.int32), 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            for dy, dx in _STEPS:
                if owners[y, x] and not owners[y + dy, x + dx]:
                    queue[count, 0], queue[count, 1], queue[count, 4] = y, x, 0
                    queue[count, 2], queue[count, 3] = y - dy, x - dx  # the rim's own colour is mixed
                    count += owners[y - dy, x - dx] == owners[y, x]
                    break
    head = 0
    while head < count:
        y, x, from_y, from_x, steps = queue[head, 0], queue[head, 1], queue[head, 2], queue[head, 3], queue[head, 4]
        head += 1
        for dy, dx in _STEPS:
            v, u = y + dy, x + dx
            if steps == _GROWTH or not (0 <= v < height and 0 <= u < width) or owners[v, u]:
                continue
            if _misfit(now, from_y, from_x, now, v, u, 0.0) < 0.7 and _misfit(last, v, u, now, v, u, 0.0) > 1:
                owners[v, u] = owners[y, x]
                queue[count, 0], queue[count, 1], queue[count, 2], queue[count, 3] = v, u, from_y, from_x
                queue[count, 4] = steps + 1
                count += 1


def changes(before: View, after: View) -> np.ndarray:
    """The pixels that differ by more than noise, less specks and hairlines."""
    changed = _changed_pixels(*_comparable(before, after)).view(np.uint8)
    return cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)).view(bool)


@kernel
def _changed_pixels(then: _Picture, now: _Picture) -> np.ndarray:
    changed = np.empty(now[1].shape, np.bool_)
    for y in range(changed.shape[0]):
        for x in range(changed.shape[1]):
            changed[y, x] = _misfit(then, y, x, now, y, x, 0.0) > 1
    return changed


def still_part(template: Template, view: View) -> np.ndarray | None:
    """What shows of an object that is where it was in its template's view; None unless the rest of it is covered."""
    same, covered = _compare(template.pixels, *_comparable(template.view, view))
    (mask, cover), places = np.zeros((2, *view.camera.size[::-1]), np.uint8), tuple(template.pixels.T)
    before, after = template.view.soft[1][places], view.soft[1][places]
    covered &= (before > 0) | view.raised[places]  # else the ground shows where it was
    if before.any() and not before.all():  # where it gave no depth, a cover of its own colour is well before the rest
        covered |= (before == 0) & (after > 0) & (after < _BEFORE * np.percentile(before[before > 0], 10))
        same &= ~covered
    cover[places] = covered
    # A cover's colour reaches a little past its depth.
    fringe = ~same & ~covered & grown(cv2.medianBlur(cover, 5).view(bool), _FRINGE)[places]
    if area_of(fringe) < area_of(same) / 2:
        same |= fringe
    if area_of(~same & ~covered) > _STRAYS * len(same):
        return None
    mask[places] = ~covered
    if template.is_unlike_in_depth(view, mask.view(bool)):
        return None
    return cv2.medianBlur(mask, 3).view(bool) if covered.any() else mask.view(bool)


@kernel
def _compare(pixels: np.ndarray, then: _Picture, now: _Picture) -> np.ndarray:
    """Which pixels are as they were, and which show something nearer."""
    kinds = np.zeros((2, len(pixels)), np.bool_)
    for index in range(len(pixels)):
        y, x = pixels[index, 0], pixels[index, 1]
        before, after = then[1][y, x], now[1][y, x]
        kinds[0, index] = _misfit(then, y, x, now, y, x, 0.0) < 1
        kinds[1, index] = not kinds[0, index] and (after < 0.97 * before or (before == 0 and after > 0))
    return kinds
