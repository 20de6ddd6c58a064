from contextlib import contextmanager

import pytest

from perceptron_lab.models import passes
from perceptron_lab.models.compiled import kernel


@pytest.fixture
def plainly():
    """Inside `with plainly():` nothing is compiled."""

    @contextmanager
    def switch_off():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(passes, "_native", lambda *_: None)
            yield

    return switch_off


@pytest.fixture(params=[4, 8, 16])
def lanes(request, monkeypatch):
    """The vectors of other processors, which LLVM fits to this one."""
    monkeypatch.setattr(kernel, "vector_lanes", lambda: request.param)
