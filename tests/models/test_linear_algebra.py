import pytest
import torch

from perceptron_lab.models.linear_algebra import _torch_solver, cholesky_solver, gram, times


@pytest.mark.parametrize("solver", [cholesky_solver, _torch_solver], ids=["cpu", "other devices"])
def test_each_system_is_solved_and_one_that_cannot_be_gives_nan(oracle, solver):
    J, b = torch.randn(4, 5, 9, generator=torch.manual_seed(0)).double().split(8, 2)
    A, whole = gram(J, 0.5), J @ J.mT / 2
    oracle.same(A, whole.triu())
    oracle.same(times(A, b[:, :, 0]), (whole @ b)[:, :, 0])
    A[1], A[2] = -A[1], torch.nan
    solution = solver(A.clone())(b[:, :, 0])
    oracle.same(solution[::3], torch.linalg.solve(whole[::3], b[::3])[:, :, 0])
    assert solution[1:3].isnan().all()


def test_a_product_is_right_in_a_type_that_blas_lacks():
    J = torch.arange(6.0).reshape(1, 2, 3).half()
    assert gram(J, 1.0).tolist() == [[[5, 14], [0, 50]]]
