"""Lets `rosbags` read an mcap file that ends without its index, as when the recorder was killed."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from rosbags.rosbag2.storage_mcap import McapReader

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode and length
_CHUNK, _DATA_END = 6, 15
_PLAIN_CHUNK = struct.Struct("<28xI8x")  # before the records: the length of the compression's name, if that is 0
_FOOTER = _RECORD.pack(2, 20) + bytes(20) + _MAGIC  # says that there is no index


def is_unfinished(path: Path) -> bool:
    if path.suffix != ".mcap" or not path.is_file():
        return False
    with path.open("rb") as file:
        begins = file.read(len(_MAGIC)) == _MAGIC
        file.seek(max(path.stat().st_size - len(_MAGIC), 0))
        return begins and (file.tell() == 0 or file.read() != _MAGIC)


class UnfinishedMcap(McapReader):
    """The whole records of the file, and those that an uncompressed chunk holds before the cut."""

    def open(self) -> None:
        self.bio = io.BufferedReader(_Mended(Path(str(self.path))))
        self._open()

    def messages(self, connections: Any, start: int | None = None, stop: int | None = None) -> Any:
        return self.messages_scan(connections, start, stop)


class _Mended(io.RawIOBase):
    """The file up to its last whole record, and then an ending that is held in memory."""

    def __init__(self, path: Path) -> None:
        self._file, self._position = path.open("rb", buffering=0), 0
        self._whole = max(_record_ends(self._file, len(_MAGIC), path.stat().st_size))
        self._file.seek(self._whole)
        head, records = self._file.read(_RECORD.size + _PLAIN_CHUNK.size), b""
        if head[:1] == bytes([_CHUNK]) and len(head) == _RECORD.size + _PLAIN_CHUNK.size:
            records = b"" if _PLAIN_CHUNK.unpack_from(head, _RECORD.size)[0] else self._file.readall()
        self._ending = records[: max(_record_ends(io.BytesIO(records), 0, len(records)))] + _FOOTER

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._whole + len(self._ending))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position < self._whole:
            self._file.seek(self._position)
            data = self._file.read(min(len(buffer), self._whole - self._position))
        else:
            data = self._ending[self._position - self._whole :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def _record_ends(file: BinaryIO | io.FileIO, position: int, size: int) -> Iterator[int]:
    """The start, and where each whole record of data ends. A power cut may leave zeros, which are no record."""
    while position <= size:
        yield position
        file.seek(position)
        opcode, length = _RECORD.unpack(file.read(_RECORD.size).ljust(_RECORD.size, b"\0"))
        if opcode in (0, _DATA_END) or not length:
            return
        position += _RECORD.size + length
