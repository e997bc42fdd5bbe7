"""Building blocks for the schemas of users' files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """A mapping in a user's file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def number(unit: str, description: str, low: float, high: float, default: Any = None) -> Any:
    """A numeric key. Its limits hold in the file and in the FMU alike."""
    return Field(
        default, ge=low, le=high, description=description, json_schema_extra={"unit": unit}
    )


@dataclass(frozen=True)
class Key:
    """What a schema declares about one key, and the value a file gave it."""

    path: tuple[str, ...]
    value: Any
    unit: str
    description: str
    low: float | None
    high: float | None


def keys(section: Section, path: tuple[str, ...] = ()) -> Iterator[Key]:
    """Every key below a section, in the schema's order. An absent section is one key, None."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from keys(value, (*path, name))
            continue
        extra = field.json_schema_extra
        yield Key(
            path=(*path, name),
            value=value,
            unit=str(extra["unit"]) if isinstance(extra, dict) else "",
            description=field.description or "",
            low=next((limit.ge for limit in field.metadata if hasattr(limit, "ge")), None),
            high=next((limit.le for limit in field.metadata if hasattr(limit, "le")), None),
        )
