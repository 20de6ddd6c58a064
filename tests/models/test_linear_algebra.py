import pytest
import torch

from perceptron_lab.models.linear_algebra import _torch_solver, cholesky_solver, product


@pytest.mark.parametrize("solver", [cholesky_solver, _torch_solver], ids=["cpu", "other devices"])
def test_each_system_is_solved_and_one_that_cannot_be_gives_nan(oracle, solver):
    J, b = torch.randn(4, 5, 9, generator=torch.manual_seed(0)).double().split(8, 2)
    A, whole = product(J, J.mT), J @ J.mT
    oracle.same(A, whole)
    A[1], A[2] = -A[1], torch.nan
    solution = solver(A.clone())(b[:, :, 0])
    oracle.same(solution[::3], torch.linalg.solve(whole[::3], b[::3])[:, :, 0])
    assert solution[1:3].isnan().all()


def test_a_product_is_right_in_a_type_that_blas_lacks_and_overflows_quietly():
    J = torch.tensor([[[0, 1, 2], [3, 4, 5], [300, 0, 0]]]).half()
    assert product(J, J.mT).tolist() == [[[5, 14, 0], [14, 50, 900], [0, 900, torch.inf]]]
