import numpy as np
from perception.drawn import BLUE, RED, YELLOW, best_overlap, frames_of, perceive, picture


def moving(pictures):
    return perceive(frames_of(pictures, fps=20), detector="motion")


def test_a_screen_from_the_first_frame_leaves_no_ghost_and_stays_found_while_it_stands():
    tops = [130, *range(130, 0, -25), *[5] * 5, *range(5, 131, 25), *[130] * 80]
    run = moving([picture(((120, top, 60, 100), BLUE)) for top in tops])
    assert run[11].boxes.tolist() == [[120, 5, 60, 100]]
    assert run[-1].boxes.tolist() == [[120, 130, 60, 100]]
    assert run[-1].backdrop[10, 10]
    assert not run[-1].backdrop[90, 74]


def test_a_ball_stays_apart_from_the_screen_that_it_passes_behind():
    screen = ((140, 80, 60, 120), BLUE)
    lefts = range(20, 260, 6)
    run = moving([picture(), *(picture(((left, 160, 24, 24), RED), screen) for left in lefts)])
    for left, found in zip(lefts, run[1:], strict=True):
        if left in (122, 128, 188, 194):
            visible = (left, 160, 140 - left, 24) if left < 140 else (200, 160, left - 176, 24)
            assert best_overlap(found, visible) > 0.7
            assert best_overlap(found, screen[0]) > 0.9


def test_shadows_and_changes_of_exposure_are_not_objects():
    shaded = picture()
    shaded[60:180, 40:160] = shaded[60:180, 40:160] * 0.7
    assert not any(len(found) for found in moving([picture(), shaded, shaded, (picture() * 1.2).astype(np.uint8)]))


def test_the_rod_that_holds_a_screen_is_left_out_of_its_box():
    held = picture(((0, 100, 150, 4), YELLOW), ((150, 60, 60, 100), BLUE))
    assert moving([picture(), held, held])[-1].boxes.tolist() == [[150, 60, 60, 100]]


def test_a_black_frame_shows_neither_objects_nor_the_empty_scene():
    found = moving([picture(), picture(((50, 50, 30, 30), RED)), picture() * 0])[-1]
    assert len(found) == 0
    assert not found.backdrop.any()
