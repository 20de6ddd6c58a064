import pytest

from perceptron_lab.output import style


@pytest.mark.parametrize("low, high", [(9.9, 10.1), (7.5, 13), (2.3, 9.2), (1.3, 60), (1e-5, 3)])
def test_a_log_axis_has_at_least_two_ticks_to_read_it_by(low, high):
    _, [[ax]] = style.panels()
    ax.plot([low, high])
    style.log_scale(ax)
    bottom, top = ax.get_ylim()
    assert sum(bottom <= tick <= top for tick in ax.get_yticks()) >= 2


def test_a_shared_epoch_axis_reaches_the_longest_curve():
    _, [axes] = style.panels(1, 2, sharex=True)
    for ax, last in zip(axes, (3, 30), strict=True):
        ax.plot([0, last], [1, 0])
        style.log_epochs(ax)
    left, right = axes[0].get_xlim()
    assert left == 0 and right >= 30
