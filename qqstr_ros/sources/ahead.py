"""Decodes the next picture while the last one is being worked on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from qqstr_ros.scene.frame import Frame


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """The same frames, and any error in its place. Decoders release the GIL, so a second core does their work."""
    with ThreadPoolExecutor(1, "read_ahead") as pool:
        coming = pool.submit(next, frames, None)
        while (frame := coming.result()) is not None:
            coming = pool.submit(next, frames, None)
            yield frame
