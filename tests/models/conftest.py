import pytest
from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint


@pytest.fixture
def trainer(tmp_path):
    def make(max_epochs=1, callbacks=(), **options):
        saves = any(isinstance(callback, ModelCheckpoint) for callback in callbacks)
        options = {"logger": False, "enable_checkpointing": saves, **options}
        quiet = {"enable_progress_bar": False, "enable_model_summary": False, "accelerator": "cpu"}
        return Trainer(
            max_epochs=max_epochs,
            callbacks=list(callbacks),
            default_root_dir=tmp_path,
            **quiet,
            **options,
        )

    return make
