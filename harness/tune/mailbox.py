"""An actor beside the driver, through which workers get their orders and send back all news.

Tune would keep every configuration and result in memory; what passes here is dropped once read.
Letters stay pickled, so that this process imports nothing of the product.
"""

from typing import Any


class Mailbox:
    def __init__(self) -> None:
        self._orders: dict[int, Any] = {}
        self._workers: dict[int, Any] = {}
        self._letters: list[tuple[int, bytes | None]] = []

    def post(self, batch: int, order: Any) -> None:
        self._orders[batch] = order

    def take(self, batch: int, worker: Any) -> Any:
        """An empty letter tells the driver that the batch has started."""
        self._workers[batch] = worker
        self._letters.append((batch, None))
        return self._orders[batch]

    def send(self, batch: int, letter: bytes) -> None:
        self._letters.append((batch, letter))

    def collect(self, ended: int | None = None) -> list[tuple[int, bytes | None]]:
        if ended is not None:
            self._orders.pop(ended, None)
            self._workers.pop(ended, None)
        letters, self._letters = self._letters, []
        return letters

    def worker(self, batch: int) -> Any:
        return self._workers[batch]
