"""Record the tensor operations of one call, and run them again without the Python around them.

An update from a single pattern is a dozen tiny operations. Nearly half of its time goes to
function calls, views and allocations that are the same for every pattern. Replaying only the
arithmetic, into the same buffers, removes that half and leaves each rule written once.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class Recording(TorchFunctionMode):
    """Records the operations run inside `with Recording() as recording:`.

    The code must be straight-line: what it does may depend on neither a tensor's values nor a
    Python variable that changes. Each operation works in place, takes a view, or has an `out=`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Callable[[], Any]] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        name = func.__name__.strip("_")
        if result is args[0]:
            if name in ("add", "sub", "mul", "le"):  # torch would wrap a number anew each time
                args = [torch.as_tensor(arg, dtype=result.dtype) for arg in args]
            self.operations.append(partial(func, *args, **kwargs))
        elif isinstance(result, Tensor) and not _is_view(result, args[0]):
            self.operations.append(partial(getattr(torch, name), *args, **kwargs, out=result))
        return result

    def replay(self) -> None:
        for operation in self.operations:
            operation()


def _is_view(result: Tensor, source: object) -> bool:
    return (
        isinstance(source, Tensor)
        and result.untyped_storage().data_ptr() == source.untyped_storage().data_ptr()
    )
