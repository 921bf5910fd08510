"""Zeroing the parts of a SQLite file that hold no row. The layout is that of https://sqlite.org/fileformat2.html.

`secure_delete` zeroes a deleted row, but not the copies that were left behind when it moved between pages. `VACUUM`
would remove those by writing the whole file three times, while this writes only the pages that have any.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

_FILE_HEADER_BYTES = 100
_FIRST_FREE_PAGE_AT = 32
_INTERIOR_KINDS = (2, 5)

Stretch = tuple[int, int]


def zero_unused_space(file: BinaryIO, page_size: int, roots: Iterable[int]) -> None:
    """The file must be sound and locked. `roots` are the first pages of its tables and indexes.

    No byte in use changes, so being interrupted does no harm.
    """

    def read(number: int) -> bytes:
        file.seek((number - 1) * page_size)
        return file.read(page_size)

    def zero(number: int, page: bytes, unused: Iterable[Stretch]) -> None:
        for start, end in unused:
            if page[start:end] != (zeros := bytes(end - start)):
                file.seek((number - 1) * page_size + start)
                file.write(zeros)

    waiting = [1, *roots]
    while waiting:
        page = read(number := waiting.pop())
        header = _FILE_HEADER_BYTES if number == 1 else 0
        zero(number, page, _gaps(page, header))
        waiting += _children(page, header)

    # Free pages are listed on a chain of "trunk" pages. A write that was rolled back may have left rows on them.
    (trunk,) = struct.unpack_from(">I", read(1), _FIRST_FREE_PAGE_AT)
    while trunk:
        page = read(trunk)
        following, count = struct.unpack_from(">II", page)
        zero(trunk, page, [(8 + 4 * count, page_size)])
        for number in struct.unpack_from(f">{count}I", page, 8):
            zero(number, read(number), [(0, page_size)])
        trunk = following


def _gaps(page: bytes, header: int) -> Iterator[Stretch]:
    """The room between a tree page's pointers and its cells, and the free blocks among the cells."""
    kind, block, cells, first_cell = struct.unpack_from(">BHHH", page, header)
    yield header + (12 if kind in _INTERIOR_KINDS else 8) + 2 * cells, first_cell or len(page)
    while block:
        following, size = struct.unpack_from(">HH", page, block)
        yield block + 4, block + size
        block = following


def _children(page: bytes, header: int) -> list[int]:
    kind, _, cells = struct.unpack_from(">BHH", page, header)
    if kind not in _INTERIOR_KINDS:
        return []
    places = (*struct.unpack_from(f">{cells}H", page, header + 12), header + 8)
    return [struct.unpack_from(">I", page, at)[0] for at in places]
