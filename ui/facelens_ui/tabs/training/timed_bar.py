"""Progress with the time that is left."""

import time

from facelens.progress import Step
from facelens_ui.jobs import Job
from facelens_ui.phrases import duration
from facelens_ui.widgets.basics import label
from facelens_ui.widgets.feedback import JobBar

# Before this many seconds of a stage, its pace is too uncertain to quote.
_SETTLING_SECONDS = 0.7


class TimedBar(JobBar):
    def __init__(self) -> None:
        super().__init__()
        self._left = label(kind="muted")
        self._left.setMinimumWidth(130)
        self.line.insertWidget(2, self._left)
        self._first = Step("")
        self._since = 0.0

    def follow(self, job: Job, stage: str = "Starting") -> Job:
        self._first = Step("")
        self._left.clear()
        job.progressed.connect(self._estimate)
        return super().follow(job, stage)

    def _estimate(self, step: Step) -> None:
        # Stages that go on counting towards one total share their clock.
        if step.total != self._first.total or step.done < self._first.done:
            self._first = step
            self._since = time.monotonic()
            self._left.clear()
        elapsed = time.monotonic() - self._since
        done = step.done - self._first.done
        if done and elapsed > _SETTLING_SECONDS:
            self._left.setText(f"About {duration(elapsed / done * (step.total - step.done))} left")
