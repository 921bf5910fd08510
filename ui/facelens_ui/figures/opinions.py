"""Every method's opinion on one face, in words."""

from facelens.workflows.opinions import Opinion
from facelens_ui.widgets.face_boxes import caption


def answer_of(opinion: Opinion) -> str:
    verdict = opinion.verdict
    return caption(verdict.name, verdict.maybe, opinion.guess) if verdict else opinion.problem or ""


def rank_of(opinion: Opinion) -> str:
    return f"{opinion.rank} of {opinion.people}" if opinion.rank else "" if opinion.problem else "Not learnt"


def time_of(opinion: Opinion) -> str:
    return "" if opinion.problem else f"{opinion.seconds * 1000:,.{int(opinion.seconds < 0.01)}f} ms"
