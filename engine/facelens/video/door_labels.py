"""Telling apart the streams of one host, such as a recorder's channels, without showing their addresses."""

import binascii
import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from facelens.video.source_settings import changing_settings, read_settings
from facelens.video.sources import Source, Stream


def labelled(source: Source, beside: Iterable[Source] = ()) -> Source:
    """A host's second stream gets "(2)" after its title, and so on. One that has given a picture keeps its label.

    The sources `beside` it are in use, and may not have given a picture yet.
    """
    if not isinstance(source, Stream) or source.title != Stream.at(source.address).title:
        return source
    taken = read_settings().labels | {each.title: _mark(each) for each in beside if isinstance(each, Stream)}
    titles = itertools.chain([source.title], (f"{source.title} ({number})" for number in itertools.count(2)))
    own = next((title for title, mark in taken.items() if mark == _mark(source) and _is_label(title, source)), None)
    return replace(source, title=own or next(title for title in titles if title not in taken))


def keep_label(source: Source) -> None:
    """It has given a picture, so it is no mistyped address."""
    if isinstance(source, Stream) and _is_label(source.title, source) and source.title not in read_settings().labels:
        # A full disk is no reason to stop watching.
        with suppress(OSError), changing_settings() as settings:
            settings.labels.setdefault(source.title, _mark(source))


def _is_label(title: str, stream: Stream) -> bool:
    """Whether it is the stream's host with or without a number, and not a name that the user gave."""
    return title.partition(" (")[0] == Stream.at(stream.address).title


def _mark(stream: Stream) -> int:
    """Sixteen bits tell channels apart, and are too few to give away a password in the path."""
    return binascii.crc_hqx(stream.resource.encode(errors="replace"), 0)
