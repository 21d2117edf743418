"""Options that are declared once, as the fields of a dataclass, and taken whole by several commands."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field in place of a dataclass parameter, and gives the command the dataclass."""
    groups: dict[str, Any] = {}
    shown: list[Parameter] = []
    for parameter in signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            shown += signature(parameter.annotation).parameters.values()
        else:
            shown.append(parameter)

    @wraps(command)
    def grouped(**values: Any) -> None:
        filled = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **filled)

    vars(grouped)["__signature__"] = Signature([one.replace(kind=Parameter.KEYWORD_ONLY) for one in shown])
    grouped.__annotations__ = {one.name: one.annotation for one in shown}
    return grouped
