"""From tracks to sightings. In a crowd tracks break, so a person's passage is put together from pieces."""

import math
from collections.abc import Mapping, Sequence

from facelens.video.observation import Observer
from facelens.video.pieces import LINK_SECONDS, Piece, joined_trails, link_margin
from facelens.video.sightings import Picture, Sighting, serials
from facelens.video.signs import Signs
from facelens.video.stillness import Place
from facelens.video.tracking import ABSENCE_SECONDS, Scene
from facelens.video.tracks import TrackedFace
from facelens.video.voting import Judgement

# Anything shorter without a name is a false detection, or a scrap of another track.
_SHORTEST_UNKNOWN = 0.4
_MOST_PIECES = 16


class Passage:
    """Pieces of one person. Those without a name were joined by their looks, and only lengthen it."""

    def __init__(self, piece: Piece) -> None:
        self.pieces = [piece]
        self.serial = next(serials)
        self.kept = False
        """Whether it has counted under a name, and so may be in the library."""

    @property
    def start(self) -> float:
        return min(piece.start for piece in self.pieces)

    @property
    def end(self) -> float:
        return max(piece.end for piece in self.pieces)

    @property
    def identity(self) -> int | str | None:
        return next((piece.identity for piece in self.pieces if piece.name), None)

    @property
    def place(self) -> Place | None:
        """Where it has stayed without a sign of life, unless the face there has proved to be no fixture."""
        places = [piece.signs.place for piece in self.pieces]
        return places[0] if all(place and not place.given_up for place in places) else None

    def sighting(self, source: str) -> Sighting:
        named = [piece for piece in self.pieces if piece.name]
        deciding = named or [piece for piece in self.pieces if piece.maybe] or self.pieces
        best_scored = max(deciding, key=lambda piece: piece.score)
        # The latest piece has the person's present name.
        label = max(named, key=lambda piece: piece.end) if named else best_scored
        owes_turn = any(piece.asked_to_turn for piece in named) and not any(piece.signs.turned for piece in named)
        return Sighting(
            label.name,
            self.start,
            self.end,
            best_scored.score if math.isfinite(best_scored.score) else 0.0,
            label.maybe,
            source,
            label.person,
            max((piece.best for piece in deciding), key=lambda each: each.worth),
            tuple(joined_trails(*(piece.trail for piece in self.pieces))),
            self.serial,
            self._picture(deciding),
            counts=self.kept or not (self.place or owes_turn),
        )

    def absorb(self, other: "Passage") -> None:
        if other.kept:
            self.serial = other.serial
            self.kept = True
        self.pieces = sorted([*self.pieces, *other.pieces], key=lambda piece: piece.end)
        if len(self.pieces) > _MOST_PIECES:
            self._forget_a_piece()

    def _forget_a_piece(self) -> None:
        """So that someone who stays for hours takes no more room. The oldest goes that decides nothing."""
        named = [piece for piece in self.pieces if piece.name] or self.pieces
        needed = {
            min(self.pieces, key=lambda piece: piece.start),
            max(named, key=lambda piece: piece.score),
            max(named, key=lambda piece: piece.best.worth),
            max(named, key=lambda piece: piece.signs.solid),
        }
        self.pieces.remove(next(piece for piece in self.pieces if piece not in needed))

    def _picture(self, deciding: Sequence[Piece]) -> Picture | None:
        if place := self.place:
            return "still" if place.still else None
        motionless = all(piece.signs.place and piece.signs.place.suspect for piece in deciding)
        alive = any(piece.signs.solid for piece in deciding)
        held_up = any(piece.signs.flat or (piece.replica and not alive) for piece in deciding)
        return "maybe" if motionless or held_up else None


class SightingLog:
    def __init__(self, source: str, observer: Observer) -> None:
        self._source = source
        self._observer = observer
        self._open: list[Passage] = []
        self._pieces: dict[int, Piece] = {}

    def observe(
        self, scene: Scene, judgements: Sequence[Judgement], signs: Mapping[int, Signs], turn_asked: bool
    ) -> list[Sighting]:
        """Take in one frame's faces, and return the sightings that have ended."""
        in_view = {face.track for face in scene.faces if face.sure}
        self._pieces = {track: piece for track, piece in self._pieces.items() if track in scene.known}
        for face, judgement in zip(scene.faces, judgements, strict=True):
            piece = self._piece_for(face, judgement)
            before = (piece.identity, piece.signs.place)
            piece.extend(face, judgement, in_view)
            piece.signs = signs[face.track]
            piece.asked_to_turn = turn_asked
            if piece.name and before != (piece.identity, piece.signs.place):
                self._bring_to_its_person(piece)
        return self._close(scene.frame.time)

    def ongoing(self) -> dict[int, Sighting]:
        """For each track in view or lately so, the sighting that it is part of."""
        sightings: dict[int, Sighting] = {}
        for passage in self._open:
            if tracks := [piece.track for piece in passage.pieces if self._pieces.get(piece.track) is piece]:
                sighting = passage.sighting(self._source)
                passage.kept = passage.kept or bool(sighting.name and sighting.counts)
                sightings |= dict.fromkeys(tracks, sighting)
        return sightings

    def finish(self) -> list[Sighting]:
        self._pieces = {}
        return self._close(math.inf)

    def _piece_for(self, face: TrackedFace, judgement: Judgement) -> Piece:
        earlier = self._pieces.get(face.track)
        if earlier and earlier.goes_on_with(judgement) and self._passage_of(earlier):
            return earlier
        piece = Piece(face.track, face.last if earlier else face.first, face.last, face.observations[-1])
        self._pieces[face.track] = piece
        self._open.append(Passage(piece))
        return piece

    def _passage_of(self, piece: Piece) -> Passage | None:
        return next((passage for passage in self._open if piece in passage.pieces), None)

    def _bring_to_its_person(self, piece: Piece) -> None:
        passage = self._passage_of(piece)
        assert passage is not None
        if any(each.name and each.identity != piece.identity for each in passage.pieces):
            # It was joined to them by its looks, and wrongly.
            passage.pieces.remove(piece)
            self._open.append(passage := Passage(piece))
        for other in self._open:
            if other is not passage and _continues(passage, other):
                self._merge(other, passage)
                return

    def _close(self, now: float) -> list[Sighting]:
        ended = []
        while due := [passage for passage in self._open if _is_over(passage, now)]:
            passage = min(due, key=lambda each: each.end)
            margins = {other: self._link_margin(passage, other) for other in self._open if other is not passage}
            partner = max(margins, key=margins.__getitem__, default=None)
            if partner and margins[partner] >= 0:
                self._merge(partner, passage)
                continue
            self._open.remove(passage)
            sighting = passage.sighting(self._source)
            if sighting.name or sighting.maybe or sighting.end - sighting.start >= _SHORTEST_UNKNOWN:
                ended.append(sighting)
        return sorted(ended, key=lambda each: each.start)

    def _link_margin(self, passage: Passage, other: Passage) -> float:
        if passage.identity and other.identity:
            return math.inf if _continues(passage, other) else -math.inf
        pairs = [(ours, theirs) for ours in passage.pieces for theirs in other.pieces]
        # A near miss for another person is a question for the register, which joining would hide.
        people = {piece.name or piece.maybe for piece in (*passage.pieces, *other.pieces)} - {None}
        seen_together = any(theirs.track in ours.neighbours for ours, theirs in pairs)
        if len(people) > 1 or seen_together or passage.place is not other.place or (passage.kept and other.kept):
            return -math.inf
        nameless = (other if passage.identity else passage).pieces if passage.identity or other.identity else []
        if any(piece.maybe for piece in nameless) and _absence(passage, other) < ABSENCE_SECONDS:
            return math.inf  # It nearly has the name of someone who surely was there.
        # A clear view of the named person would have been named.
        doubted = any(piece.clear for piece in nameless)
        others = [piece for each in self._open for piece in each.pieces]
        return max(link_margin(self._observer, ours, theirs, doubted, others) for ours, theirs in pairs)

    def _merge(self, kept: Passage, gone: Passage) -> None:
        kept.absorb(gone)
        self._open.remove(gone)


def _continues(passage: Passage, other: Passage) -> bool:
    """Whether one person, by name, was never away between the two. Two that may be in the library stay two."""
    same = passage.identity == other.identity and passage.place is other.place
    return same and _absence(passage, other) < ABSENCE_SECONDS and not (passage.kept and other.kept)


def _absence(passage: Passage, other: Passage) -> float:
    return max(passage.start, other.start) - min(passage.end, other.end)


def _is_over(passage: Passage, now: float) -> bool:
    """One that may be a still picture waits until that is settled."""
    place = passage.place
    return now - passage.end >= LINK_SECONDS and (place is None or place.proven or math.isinf(now))
