"""Products and solves on many small symmetric matrices, one for each network.

On the CPU this goes to the BLAS of NumPy and SciPy, which needs half of torch's time, and whose
rounding does not depend on where a matrix lies in memory, so that no network feels its companions.
"""

from collections.abc import Callable

import numpy as np
import torch
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from torch import Tensor

Solver = Callable[[Tensor], Tensor]


@np.errstate(all="ignore")  # as in torch, an overflow shows in the result
def product(A: Tensor, B: Tensor) -> Tensor:
    """AB. NumPy notices if B is A's transpose, and then works out only one triangle."""
    return torch.from_numpy(A.numpy() @ B.numpy()) if A.is_cpu else A @ B


def cholesky_solver(A: Tensor) -> Solver:
    """b → A⁻¹b, or NaN where A is not positive definite. It may overwrite A, (P, n, n)."""
    return _lapack_solver(A.numpy()) if A.is_cpu else _torch_solver(A)


def _torch_solver(A: Tensor) -> Solver:
    factors, failed = torch.linalg.cholesky_ex(A)
    factors = factors.masked_fill(failed[:, None, None] > 0, torch.nan)
    return lambda b: torch.cholesky_solve(b[:, :, None], factors)[:, :, 0]


def _lapack_solver(A: np.ndarray) -> Solver:
    factorise, substitute = get_lapack_funcs("potrf", [A]), get_blas_funcs("trsv", [A])
    results = (factorise(matrix.T, lower=True, clean=False, overwrite_a=True) for matrix in A)
    factors = [L * np.nan if failed else L for L, failed in results]

    def solve(b: Tensor) -> Tensor:
        rows = [
            substitute(L, substitute(L, row, lower=True), lower=True, trans=True)
            for L, row in zip(factors, b.numpy(), strict=True)
        ]
        return torch.from_numpy(np.array(rows))

    return solve
