"""TensorBoard's file format. Its own writers each start a thread, which a fork must not meet."""

import io
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import api_pb2, metadata, plugin_data_pb2, summary_v2
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard.summary import histogram as torch_histogram

from .files import naming


class Run:
    """One of TensorBoard's runs, started afresh: it replaces whatever its folder held."""

    def __init__(self, folder: Path):
        earlier = list(folder.glob("events.out.tfevents.*"))
        self.path = folder / f"events.out.tfevents.{time.time():.6f}.{uuid.uuid4().hex[:8]}"
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        # START makes a TensorBoard that has read the earlier files forget them.
        restart = [Event(session_log=SessionLog(status=SessionLog.START))] if earlier else []
        self._append([Event(file_version="brain.Event:2"), *restart])
        for path in earlier:
            path.unlink()

    def write(self, summaries: Iterable[tuple[int, Summary]]) -> None:
        """Each with its step. They are in the file when this returns."""
        self._append(Event(step=step, summary=summary) for step, summary in summaries)

    def _append(self, events: Iterable[Event]) -> None:
        with naming(self.path), self.path.open("ab") as file:
            for event in events:
                event.wall_time = time.time()
                RecordWriter(file).write(event.SerializeToString())


def scalars(values: Mapping[str, float]) -> Summary:
    """Those that are finite."""
    finite = {tag: value for tag, value in values.items() if abs(value) < 3e38}  # in float32
    return Summary(value=[Summary.Value(tag=t, simple_value=v) for t, v in finite.items()])


def histogram(tag: str, values: np.ndarray) -> Summary:
    finite = values[np.isfinite(values)].astype(float)
    return torch_histogram(tag, finite, 40) if len(finite) else Summary()


def image(tag: str, png: bytes) -> Summary:
    width, height = Image.open(io.BytesIO(png)).size
    picture = Summary.Image(width=width, height=height, colorspace=3, encoded_image_string=png)
    return Summary(value=[Summary.Value(tag=tag, image=picture)])


def hparams_row(values: Mapping[str, Any], name: str) -> Summary:
    """The tab averages rows of the same name, so each gets a suffix of its own."""
    return summary_v2.hparams_pb(values, trial_id=f"{name} #{uuid.uuid4().hex[:6]}")


def hparams_columns(examples: Mapping[str, Any], opened: int, metrics: Sequence[str]) -> Summary:
    """The tab opens on the first five metrics, and on the `opened` first settings."""
    kinds = {str: api_pb2.DATA_TYPE_STRING, float: api_pb2.DATA_TYPE_FLOAT64}
    experiment = api_pb2.Experiment(
        hparam_infos=[
            api_pb2.HParamInfo(name=name, type=kinds[type(value)], differs=place < opened)
            for place, (name, value) in enumerate(examples.items())
        ],
        metric_infos=[api_pb2.MetricInfo(name=api_pb2.MetricName(tag=tag)) for tag in metrics],
    )
    about = metadata.create_summary_metadata(
        plugin_data_pb2.HParamsPluginData(experiment=experiment)
    )
    value = Summary.Value(tag=metadata.EXPERIMENT_TAG, metadata=about, tensor=metadata.NULL_TENSOR)
    return Summary(value=[value])
