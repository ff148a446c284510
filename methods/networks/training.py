"""The training loop of every generator, for one fit or a stack of them, on any device."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor

from augbench.methods.networks.fit import Fit
from augbench.methods.networks.model import Model

WARM_UP_STEPS = 3


@contextmanager
def repeatable() -> Iterator[None]:
    """One thread, since sums depend on how they are shared out; no denormals, which are slow."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def train(fits: Sequence[Fit], batch: int, device: torch.device) -> None:
    """Run fits of one model, which have all made the same number of updates, to their end."""
    first = fits[0]
    stack = Stack(first.model, fits, batch, device)
    losses = torch.tensor(np.stack([fit.losses for fit in fits], 1), device=device)
    for count in range(first.done + 1, first.stops[-1] + 1):
        losses[count - 1] = stack.step(count)
        for index, fit in enumerate(fits):
            fit.done = count
            if count in fit.stops:
                fit.judge(stack.members[index], losses[:, index])
            if fit.checkpoints.due():
                fit.save(stack.members[index], losses[:, index])


class Stack:
    """Fits that train as one model. No operation mixes two of them."""

    def __init__(self, model: Model, fits: Sequence[Fit], batch: int, device: torch.device) -> None:
        self._fits, self._batch = fits, batch
        self._variables = {
            name: torch.tensor(np.stack([fit.variables[name] for fit in fits]), device=device)
            for name in fits[0].variables
        }
        self.members = [
            {name: stacked[index] for name, stacked in self._variables.items()}
            for index in range(len(fits))
        ]
        self._count = torch.zeros((), dtype=torch.int64, device=device)
        self._step: Callable[..., Tensor]
        if len(fits) == 1:
            self._step = partial(model.step, self.members[0], count=self._count)
        else:
            self._step = partial(torch.func.vmap(model.step), self._variables, count=self._count)
        if model.compiled:
            self._step = torch.inference_mode()(self._step)
        if device.type == "cuda":
            self._step = Replay(self._step, list(self._variables.values()), CudaGraph)

    def step(self, count: int) -> Tensor:
        self._count.fill_(count)
        draws = [fit.draw(self._batch) for fit in self._fits]
        arrays = draws[0] if len(draws) == 1 else map(np.stack, zip(*draws, strict=True))
        return self._step(*map(torch.from_numpy, arrays))


class Replay:
    """Records a step once and then replays it, on inputs that are copied to fixed addresses."""

    def __init__(
        self,
        step: Callable[..., Tensor],
        variables: list[Tensor],
        record: Callable[[Callable[[], Tensor]], Callable[[], Tensor]],
    ) -> None:
        self._step, self._variables, self._record = step, variables, record
        self._inputs: list[Tensor] = []

    def __call__(self, *inputs: Tensor) -> Tensor:
        if not self._inputs:
            self._inputs = [value.to(self._variables[0].device, copy=True) for value in inputs]
            before = [variable.clone() for variable in self._variables]
            self._replay = self._record(partial(self._step, *self._inputs))
            # Recording runs the step, and those updates must not count.
            for variable, value in zip(self._variables, before, strict=True):
                variable.copy_(value)
        for fixed, value in zip(self._inputs, inputs, strict=True):
            fixed.copy_(value)
        return self._replay()


class CudaGraph:
    """These networks are so small that launching their kernels one by one would take the time."""

    def __init__(self, step: Callable[[], Tensor]) -> None:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(WARM_UP_STEPS):
                step()
        torch.cuda.current_stream().wait_stream(side)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            self._losses = step()

    def __call__(self) -> Tensor:
        self._graph.replay()
        return self._losses
