"""The playground's tabs. Each sets a problem, and tells in pictures and words how it is going."""

from .approximate import Approximate
from .classify import Classify
from .encode import Encode
from .forecast import Forecast
from .view import View

KINDS: dict[str, type[View]] = {
    "classify": Classify,
    "approximate": Approximate,
    "encode": Encode,
    "forecast": Forecast,
}
