import pytest

from perceptron_lab.output import style


@pytest.mark.parametrize("low, high", [(9.9, 10.1), (7.5, 13), (2.3, 9.2), (1.3, 60), (1e-5, 3)])
def test_a_log_axis_has_at_least_two_ticks_to_read_it_by(low, high):
    _, [[ax]] = style.panels()
    ax.plot([low, high])
    style.log_scale(ax)
    bottom, top = ax.get_ylim()
    assert sum(bottom <= tick <= top for tick in ax.get_yticks()) >= 2
