"""`--workers` and `--cluster`: processes here, or a Dask scheduler's, that make the evidence."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass

from herdmark.core.errors import HerdmarkError
from herdmark.workflows.side_by_side import in_order, processes

MOST_WORKERS = 512
_PATIENCE_S = 10
_RESUME = "what was stored is kept, and the same command carries on"


@dataclass(frozen=True)
class Pool:
    executor: Executor
    size: int

    def map[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
        """In order. Enough are taken ahead that a slow one leaves no worker idle."""
        return in_order(self.executor, work, items, 2 * self.size)


@contextmanager
def pool_for(workers: int | None, cluster: str | None) -> Iterator[Pool | None]:
    """None if neither is asked for."""
    if workers is not None and cluster is not None:
        raise HerdmarkError("expected workers or a cluster, but not both")
    if cluster is not None:
        with _dask(cluster) as pool:
            yield pool
    elif workers is None:
        yield None
    elif not 1 <= workers <= MOST_WORKERS:
        raise HerdmarkError(f"expected 1 to {MOST_WORKERS} workers, not {workers}")
    else:
        executor = processes(workers)
        try:
            yield Pool(executor, workers)
        except BrokenExecutor:
            raise HerdmarkError(f"a worker was killed, perhaps for memory; {_RESUME}") from None
        finally:
            executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


@contextmanager
def _dask(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import resolve_address
    except ImportError as error:
        raise HerdmarkError(
            f"a Dask scheduler needs `pip install 'herdmark[cluster]'` ({error})"
        ) from None
    try:
        client = Client(resolve_address(address), timeout=_PATIENCE_S, set_as_default=False)
    except OSError, ValueError:
        raise HerdmarkError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_S)
        except TimeoutError:
            raise HerdmarkError(f"the scheduler at {address} has no workers") from None
        try:
            yield Pool(client.get_executor(pure=False), sum(client.nthreads().values()))
        except KilledWorker:
            raise HerdmarkError(f"one piece of work killed several workers; {_RESUME}") from None
        except CancelledError:
            raise HerdmarkError(f"the scheduler at {address} was lost; {_RESUME}") from None
