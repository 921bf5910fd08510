"""Torch and scikit-learn take seconds to import. Training waits for them in steps, so that it can be cancelled."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from facelens.progress import Step


def importing_torch() -> Iterator[Step]:
    def load() -> None:
        import torch

        # The first optimiser imports as much again.
        torch.optim.SGD([torch.zeros(1)])

    return _waiting_for(load)


def importing_trees() -> Iterator[Step]:
    def load() -> None:
        import sklearn.tree  # noqa: F401

    return _waiting_for(load)


def _waiting_for(load: Callable[[], None]) -> Iterator[Step]:
    pool = ThreadPoolExecutor(1, thread_name_prefix="facelens-import")
    loaded = pool.submit(load)
    pool.shutdown(wait=False)
    while not wait([loaded], timeout=0.05).done:
        yield Step("Training")
    loaded.result()
