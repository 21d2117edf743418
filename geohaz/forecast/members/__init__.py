"""The forecasting methods, each a `Member`. A method's libraries load only when it is used."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from geohaz.errors import require_extra
from geohaz.forecast.members.base import Member

NETWORK_LIBRARIES = ("jax", "equinox", "optax")


@dataclass(frozen=True)
class Implementation:
    module: str
    name: str
    extra_libraries: tuple[str, ...] = ()


IMPLEMENTATIONS = {
    "persistence": Implementation("baselines", "Persistence"),
    "climatology": Implementation("baselines", "Climatology"),
    "trees": Implementation("trees", "SiteTrees"),
    "transfer": Implementation("trees", "TransferTrees"),
    "weather": Implementation("trees", "WeatherTrees"),
    "arima": Implementation("arima", "Arima", ("statsmodels",)),
    "pooled-mlp": Implementation("pooled", "PooledPerceptron", NETWORK_LIBRARIES),
    "transformer": Implementation("pooled", "Transformer", NETWORK_LIBRARIES),
    "mlp": Implementation("single_site", "MedianFedBack", NETWORK_LIBRARIES),
    "mlp-paths": Implementation("single_site", "SeparatePaths", NETWORK_LIBRARIES),
}


def is_installed(method: str) -> bool:
    return all(map(find_spec, IMPLEMENTATIONS[method].extra_libraries))


def member_class(method: str) -> type[Member]:
    implementation = IMPLEMENTATIONS[method]
    for library in implementation.extra_libraries:
        require_extra("forecast", library, f"The {method} method")
    found: type[Member] = getattr(import_module(f"{__name__}.{implementation.module}"), implementation.name)
    return found
