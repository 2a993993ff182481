import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source

CALIBRATION = "image_width: 32\nimage_height: 24\ncamera_matrix: {rows: 3, data: [40, 0, 15.5, 0, 41, 11.5, 0, 0, 1]}\n"
COUNT = 11


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "scène 1"
    for part in ("rgb", "depth", "mask"):
        (folder / part).mkdir(parents=True)
    for number in range(1, COUNT + 1):
        cv2.imwrite(str(folder / "rgb" / f"frame{number}.png"), np.full((24, 32, 3), (number, 0, 200), np.uint8))
        cv2.imwrite(str(folder / "depth" / f"{number:06d}.png"), np.full((24, 32), 1000 + number, np.uint16))
        cv2.imwrite(str(folder / "mask" / f"{number}.png"), np.eye(24, 32, dtype=np.uint8) * number)
    return folder


def read(path, **settings):
    with open_source(path, CameraParameters(**settings)) as source:
        return list(source)


def poses(times):
    return "# time tx ty tz qx qy qz qw\n" + "".join(f"{time} {time} 0 1 0 0 0.7071 0.7071\n" for time in times)


def test_pictures_come_in_natural_order_whatever_lies_beside_them(folder):
    (folder / "rgb" / "._frame1.png").write_text("")
    (folder / "rgb" / "Thumbs.db").write_text("")
    told = [(f.number, f.color[0, 0].tolist(), f.depth[0, 0], f.mask[0, 0]) for f in read(folder)]
    assert told == [(n, [n, 0, 200], 1000 + n, n) for n in range(1, COUNT + 1)]


@pytest.mark.parametrize("mode", ["L", "LA", "RGBA", "P"])
def test_grey_alpha_and_palette_pictures_become_bgr(folder, mode):
    Image.new("RGB", (32, 24), (51, 51, 51)).convert(mode).save(folder / "rgb" / "frame1.png")
    assert np.array_equal(read(folder)[0].color, np.full((24, 32, 3), 51))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_mask_in_colours_has_a_value_for_each(folder, mode):
    colors = np.zeros((24, 32, 3), np.uint8)
    colors[0], colors[1] = (255, 0, 0), (0, 0, 255)
    Image.fromarray(colors).convert(mode).save(folder / "mask" / "1.png")
    mask = read(folder)[0].mask
    assert (mask.shape, mask[2, 0], len({0, mask[0, 0], mask[1, 0]})) == ((24, 32), 0, 3)


def test_a_folder_of_pictures_is_a_sequence(folder):
    assert len(read(folder / "rgb")) == COUNT


def test_calibration_rate_and_poses_reach_the_frames(folder):
    (folder / "camera_info.yaml").write_text(CALIBRATION)
    (folder / "seqinfo.ini").write_text("\ufeff[Sequence]\r\nFRAMERATE = 12,5\r\n")
    assert [(f.time, f.camera.fy) for f in read(folder)[:2]] == [(0, 41), (0.08, 41)]
    (folder / "poses.txt").write_text(poses(100 + np.arange(COUNT) ** 2 / 4))
    frame = read(folder)[2]
    assert frame.time == 1
    assert np.allclose(frame.pose, [[0, -1, 0, 101], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]])
    assert read(folder, fps=4)[2].time == 0.5


def test_a_size_scales_pictures_boxes_and_calibration(folder):
    (folder / "camera_info.yaml").write_text(CALIBRATION)
    (folder / "detections.csv").write_text("1,-1,2,4,6,8\n")
    frame = read(folder, width=16, height=12)[0]
    assert (frame.color.shape, frame.depth.shape, frame.mask.shape) == ((12, 16, 3), (12, 16), (12, 16))
    assert (frame.camera.fx, frame.detections.boxes.tolist()) == (20, [[1, 2, 3, 4]])


def test_a_motchallenge_sequence_runs_to_its_stated_length(tmp_path):
    (tmp_path / "det").mkdir()
    (tmp_path / "det" / "det.txt").write_text("300,1,2,3,4,5,0.9,-1,-1,-1\n")
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nname=a\nimDir=img1\nseqLength=500\nimWidth=99\nimHeight=77\n")
    for path in (tmp_path, tmp_path / "det" / "det.txt"):
        frames = read(path)
        assert [len(frame.detections) for frame in frames] == [0] * 299 + [1] + [0] * 200
        assert (frames[0].camera.size, frames[-1].time) == ((99, 77), 499 / 30)


def test_boxes_with_no_size_get_the_least_common_one_and_a_warning(tmp_path, caplog):
    (tmp_path / "boxes.csv").write_text("1,-1,700,300,50,50\n")
    assert read(tmp_path / "boxes.csv")[0].camera.size == (1280, 720)
    assert "--size" in caplog.text


def png_of(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def png_that_claims(width, height):
    data = png_of(np.zeros((1, 1), np.uint8))
    chunk = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("depth/000004.png", None, "depth: the picture for rgb/frame4.png is missing"),
        ("depth/000004.png", png_of(np.zeros((24, 32), np.uint8)), "000004.png: depth must be a 16-bit"),
        ("depth/000004.png", png_of(np.zeros((20, 32), np.uint16)), "000004.png: 32x20, where the first"),
        ("rgb/frame4.png", png_of(np.zeros((24, 32), np.uint8))[:-20], "frame4.png: the picture is cut short"),
        ("rgb/frame4.png", b"", "frame4.png: not a picture"),
        ("rgb/frame1.png", png_that_claims(9000, 9000), "frame1.png: .*beyond the limit"),
        ("rgb/frame1.png", png_that_claims(60000, 60000), "frame1.png: .*beyond the limit"),
        ("detections.csv", "12,-1,1,2,3,4\n", "detections.csv, frame 12: there are pictures for only 11"),
        ("seqinfo.ini", "[Sequence]\nseqLength=12\n", "seqLength is 12, but there are 11 pictures"),
        ("seqinfo.ini", "[Sequence]\nframeRte=12\n", "did you mean 'framerate'"),
        ("seqinfo.ini", "[Sequence]\nframeRate=fast\n", "framerate is 'fast', which is not a number"),
        ("seqinfo.ini", "[Sequence]\nframeRate=0\n", "framerate is 0; it must be"),
        ("seqinfo.ini", "[Sequence]\nframeRate 30\n", "seqinfo.ini, line 2: expected 'name=value'"),
        ("camera_info.yaml", CALIBRATION.replace("40, ", ""), "camera_matrix must be 9 numbers"),
        ("camera_info.yaml", CALIBRATION.replace("40", "0"), "fx and fy above 0"),
        ("camera_info.yaml", CALIBRATION.replace("32", "64"), "calibrated for 64x24"),
        ("camera_info.yaml", CALIBRATION.replace("image_height", "hight"), "image_height is missing"),
        ("camera_info.yaml", CALIBRATION + "a: !!python/name:os.getcwd\n", "camera_info.yaml, line 4"),
        ("poses.txt", poses(range(10)), "10 poses for 11 frames"),
        ("poses.txt", poses([0, 0.1, 0.05, *range(1, 9)]), "pose 3: the time goes back"),
        ("poses.txt", poses(range(10)) + "10 0 0 0 0 0 0 0\n", "poses.txt, line 12: .*not a unit quaternion"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_broken_part_is_named(folder, name, content, message):
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        read(folder)


def test_as_many_pictures_but_not_the_same_ones_are_refused(folder):
    (folder / "depth" / "000004.png").rename(folder / "depth" / "000012.png")
    with pytest.raises(InputError, match=r"frame4\.png is missing"):
        read(folder)


def test_an_empty_folder_says_what_it_should_hold(tmp_path):
    with pytest.raises(InputError, match=r"no detections\.csv"):
        read(tmp_path)
