"""Write a vehicle as a file to edit, with every key and its meaning."""

from collections.abc import Iterator, Mapping

from vdmodels.schema import Key, Section, describe, sections_in
from vdmodels.vehicle.schema import Vehicle

_HEADER = """\
# A vehicle for vdfmu, in SI units. A rung needs only the keys it uses.
# To set a key that is commented out, remove the "# " before it and before its section.
"""


def commented(vehicle: Vehicle, notes: Mapping[str, str] | None = None) -> str:
    """The text of a file that stands alone and loads as exactly this vehicle.

    `notes`, by dotted key, stand before those keys' meanings.
    """
    rows = list(_rows(vehicle, (), notes or {}, absent=False))
    width = max(len(setting) for setting, _ in rows)
    lines = [f"{setting:{width}}  # {remark}" if remark else setting for setting, remark in rows]
    return "\n".join([_HEADER, *lines, ""])


def _rows(
    section: Section, path: tuple[str, ...], notes: Mapping[str, str], absent: bool
) -> Iterator[tuple[str, str]]:
    """A setting and a remark for each key. An absent section shows its defaults, commented out."""
    indent = "  " * len(path)
    for name, field in type(section).model_fields.items():
        key = describe(field, (*path, name), getattr(section, name))
        # A section's name with nothing under it would be refused as a key with no value.
        off = absent or _is_blank(key.value)
        label = f"{indent}{'# ' if off else ''}{name}:"
        if kinds := sections_in(field.annotation):
            if not indent:
                yield "", ""
            yield label, _remark(key)
            yield from _rows(key.value or kinds[0].model_construct(), key.path, notes, off)
        else:
            remarks = filter(None, (notes.get(".".join(key.path)), _remark(key)))
            yield f"{label} {_spell(key.value)}".rstrip(), ": ".join(remarks)


def _is_blank(value: object) -> bool:
    if isinstance(value, Section):
        return all(_is_blank(child) for _, child in value)
    return value is None


def _spell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")  # the shortest text that gives the same bits
    return str(value)


def _remark(key: Key) -> str:
    return key.description if key.unit in ("", "1") else f"{key.description} [{key.unit}]"
