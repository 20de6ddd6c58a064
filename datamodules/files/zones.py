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
    if isinstance(times.tz, zoneinfo.ZoneInfo | timezone) and "/" in str(times.tz):
        return str(times.tz)
    # dateutil's zones show the path of their file: tzfile('/usr/share/zoneinfo/Europe/Paris').
    path = "/" + str(times.tz).removesuffix("')").replace("('", "/")
    names = [name for name in zoneinfo.available_timezones() if path.endswith(f"/{name}")]
    names = [name for name in names if name != "localtime"]
    return max(names, key=len) if names else str(timezone(times.max().utcoffset()))


def summer_time_readings(local: pd.DatetimeIndex) -> Iterator[tuple[str, pd.DatetimeIndex]]:
    """Each zone in which these wall-clock times, oldest first, skip or repeat an hour as the
    clocks change; and the times in UTC."""
    gaps = np.diff(local.to_numpy())
    odd = np.flatnonzero(gaps != np.median(gaps))
    before, after = local[odd], local[odd + 1]
    for zone in SUMMER_TIME_ZONES:
        passed = _in_utc(after, zone, summer=False) - _in_utc(before, zone, summer=True)
        explains_a_jump = (passed == np.median(gaps)).any()
        if explains_a_jump and not (utc := _in_utc(local, zone, ~local.duplicated())).hasnans:
            yield zone, utc


def _in_utc(local: pd.DatetimeIndex, zone: str, summer: bool | np.ndarray) -> pd.DatetimeIndex:
    ambiguous = np.full(len(local), summer)
    return local.tz_localize(zone, ambiguous=ambiguous, nonexistent="NaT").tz_convert(None)
