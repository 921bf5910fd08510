"""What a user sees of a library, through calls that every release since format 2 has."""

import json
from datetime import date

import facelens
from facelens.workflows.people import faces_of
from facelens.workflows.sightings import sightings


def snapshot(workspace):
    everybody = facelens.people(workspace)
    seen = sightings(workspace, date.min, last=date.max)
    state = {
        "people": {one.name: [face.id for face in faces_of(workspace, one.name)] for one in everybody},
        "photos": [(photo.id, photo.taken) for photo in facelens.find(workspace)],
        "members": {
            title: [(one.name, one.joined, one.left) for one in own]
            for title, own in facelens.member_lists(workspace).items()
        },
        "sightings": [(one.name, one.maybe, one.started, one.ended) for one in seen],
        "present": {
            str(day): [one.name for one in entries if one.present]
            for day, entries in facelens.register(workspace).items()
        },
    }
    return json.loads(json.dumps(state, default=str))
