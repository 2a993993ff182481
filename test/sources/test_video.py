from fractions import Fraction

import av
import numpy as np
import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source


def write_video(path, ticks=range(40), codec="libx264", **options):
    """A picture at each of the `ticks`, in twentieths of a second: noise, with blue at its top left."""
    random = np.random.default_rng(0)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 20, width=64, height=48, pix_fmt="yuv420p")
        for tick in ticks:
            pixels = random.integers(0, 256, (48, 64, 3), dtype=np.uint8)
            pixels[:16, :16] = (255, 0, 0)
            picture = av.VideoFrame.from_ndarray(pixels, format="bgr24")
            picture.pts, picture.time_base = tick, Fraction(1, 20)
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize("name", ["clip é.mp4", "clip.MKV", "clip.avi", "clip.ts"])
def test_a_video_gives_all_its_frames(tmp_path, name):
    source = open_source(write_video(tmp_path / name))
    frames = list(source)
    assert (source.length, source.fps, len(frames), frames[0].camera.size) == (40, 20, 40, (64, 48))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(40) / 20)
    assert frames[0].color[4, 4] == pytest.approx([255, 0, 0], abs=20)


def test_times_are_the_files_own_unless_a_rate_is_given(tmp_path):
    path = write_video(tmp_path / "gaps.mp4", ticks=[0, 1, 10, 11])
    assert [frame.time for frame in open_source(path)] == pytest.approx([0, 0.05, 0.5, 0.55])
    assert [frame.time for frame in open_source(path, CameraParameters(fps=2))] == [0, 0.5, 1, 1.5]


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = write_video(tmp_path / "tagged.mp4", ticks=range(2))
    assert b"VideoHandler" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", "Vid\xe9o cam\xe9ra".encode("latin-1")))
    assert len(list(open_source(path))) == 2


def test_a_phones_rotation_is_applied(tmp_path):
    path = write_video(tmp_path / "upright.mp4", ticks=range(2))
    data = path.read_bytes()
    at = data.index(b"tkhd") + 44  # the track's display matrix
    clockwise = np.array([0, 1 << 16, 0, -(1 << 16), 0, 0, 0, 0, 1 << 30], ">i4").tobytes()
    path.write_bytes(data[:at] + clockwise + data[at + 36 :])
    frame = next(iter(open_source(path)))
    assert frame.camera.size == (48, 64)
    assert frame.color[4, -4] == pytest.approx([255, 0, 0], abs=20)


def test_pictures_are_scaled_to_the_size_given(tmp_path):
    frame = next(iter(open_source(write_video(tmp_path / "clip.mp4"), CameraParameters(width=32, height=24))))
    assert (frame.color.shape, frame.camera.size) == ((24, 32, 3), (32, 24))


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {"codec": "mpeg4"})],
)
@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_truncated_video_is_refused(tmp_path, name, options, kept):
    path = write_video(tmp_path / name, **options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name}.*cut short"):
        list(open_source(path))


def test_a_playlist_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="not a video"):
        open_source(tmp_path / "list.mp4")
