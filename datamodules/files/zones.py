"""Time zones: a name for any zone object, and the zone behind a change of the clocks."""

import zoneinfo
from collections.abc import Iterator
from datetime import timezone

import numpy as np
import pandas as pd

# One zone for each widespread rule of summer time.
SUMMER_TIME_ZONES = [
    "Europe/Berlin",
    "America/New_York",
    "Europe/London",
    "Europe/Helsinki",
    "Australia/Sydney",
    "Pacific/Auckland",
    "America/Mexico_City",
    "America/Santiago",
    "America/Sao_Paulo",
    "Asia/Jerusalem",
    "Africa/Cairo",
]


def zone_name(times: pd.DatetimeIndex) -> str:
    """A name that a checkpoint can hold. A zone without one is known by its latest offset."""
    if isinstance(times.tz, zoneinfo.ZoneInfo) and times.tz.key:
        return times.tz.key
    # dateutil's zones show the path of their file: tzfile('/usr/share/zoneinfo/Europe/Paris').
    path = "/" + str(times.tz).removesuffix("')").replace("('", "/")
    names = [name for name in zoneinfo.available_timezones() if path.endswith(f"/{name}")]
    names = [name for name in names if name != "localtime"]
    return max(names, key=len) if names else str(timezone(times.max().utcoffset()))


def summer_time_readings(local: pd.DatetimeIndex) -> Iterator[tuple[str, pd.DatetimeIndex]]:
    """Each zone in which these wall-clock times, oldest first, skip or repeat an hour as the
    clocks change; and the times in UTC."""
    gaps = np.diff(local.to_numpy())
    step = np.median(gaps)
    jumps = np.flatnonzero(gaps != step)
    if not len(jumps):
        return
    before, after, repeated = local[jumps], local[jumps + 1], local.duplicated()
    # Among many gaps, one may fall on some country's skipped hour by chance. A repeat cannot.
    enough = 1 if repeated.any() else len(jumps) / 3
    for zone in SUMMER_TIME_ZONES:
        passed = _in_utc(after, zone, summer=False) - _in_utc(before, zone, summer=True)
        if (passed == step).sum() >= enough:
            utc = _in_utc(local, zone, summer=~repeated)
            if not utc.hasnans:
                yield zone, utc


def _in_utc(local: pd.DatetimeIndex, zone: str, summer: bool | np.ndarray) -> pd.DatetimeIndex:
    ambiguous = np.full(len(local), summer)
    return local.tz_localize(zone, ambiguous=ambiguous, nonexistent="NaT").tz_convert(None)
