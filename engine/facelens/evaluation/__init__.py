"""The parts of `facelens.workflows.evaluate`: data, protocols and metrics."""
