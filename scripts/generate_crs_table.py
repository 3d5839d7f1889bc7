"""Writes src/io/georeference/crs_table.tsv from PROJ's database. Requires pyproj.

Each line holds a property, its value, and the codes that have that value, as numbers and inclusive ranges.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from pyproj import CRS, database
from pyproj.crs import CoordinateOperation, Datum, Ellipsoid
from pyproj.enums import PJType
from pyproj.exceptions import CRSError

TABLE_PATH = Path(__file__).parent.parent / "src/io/georeference/crs_table.tsv"
# GeoTIFF stores a code in 16 bits. Codes above USER_DEFINED_CODE are private, and writers put Esri's there.
USER_DEFINED_CODE = 32767
MAX_CODE = 65535
# Added to the code of a conversion, so that it shares a line with the systems that use it.
CONVERSION_CODE_OFFSET = 100_000
# PROJ parameters that the table stores as separate properties.
DATUM_PARAMETERS = {"a", "b", "R", "rf", "f", "ellps", "datum", "towgs84", "nadgrids", "units", "to_meter"}
# PROJ parameters that do not affect the scale. A change of longitude rotates the ellipsoid about its axis.
IGNORED_PARAMETERS = {"lon_0", "lonc", "pm", "type", "no_defs", "wktext", "vunits", "vto_meter", "geoidgrids"}

# A property name and its value.
Property = tuple[str, str]


def format_number(value: float) -> str:
    return f"{value:.12g}"


def format_ellipsoid(ellipsoid: Ellipsoid) -> str:
    """Returns the semi-major and semi-minor axis, in metres."""
    return f"{ellipsoid.semi_major_metre:.3f} {ellipsoid.semi_minor_metre:.3f}"


def format_projection(crs: CRS) -> str | None:
    """Returns the PROJ parameters that determine the scale, or None if PROJ has no string for the method."""
    try:
        terms = [term.removeprefix("+") for term in crs.to_proj4().split()]
    except CRSError:
        return None
    if "proj=utm" in terms:
        terms = ["proj=tmerc", "k=0.9996", "x_0=500000", f"y_0={10_000_000 if 'south' in terms else 0}"]
    if "nadgrids=@null" in terms:
        # Web Mercator applies spherical formulas to ellipsoidal coordinates.
        terms = ["proj=webmerc"]
    # The modification of Krovak moves a point by less than a metre.
    terms = ["proj=krovak" if term == "proj=mod_krovak" else term for term in terms]
    omitted = DATUM_PARAMETERS | IGNORED_PARAMETERS
    kept_terms = []
    for name, separator, value in (term.partition("=") for term in terms):
        is_number = separator and name not in {"proj", "axis"} and value.lstrip("-")[:1].isdigit()
        if name not in omitted and (name, value) not in {("x_0", "0"), ("y_0", "0"), ("lat_0", "0")}:
            kept_terms.append(name + separator + (f"{float(value):.8g}" if is_number else value))
    return " ".join(kept_terms)


def list_crs_properties(crs: CRS) -> Iterator[Property]:
    for component in crs.sub_crs_list or [crs]:
        axes = component.axis_info
        if axes and axes[-1].direction in {"up", "down"}:
            sign = 1 if axes[-1].direction == "up" else -1
            yield "crs-vertical-unit", format_number(sign * axes[-1].unit_conversion_factor)
        if not (component.is_projected or component.is_geographic) or component.ellipsoid is None:
            continue
        yield "crs-ellipsoid", format_ellipsoid(component.ellipsoid)
        unit_property = "crs-linear-unit" if component.is_projected else "crs-angular-unit"
        yield unit_property, format_number(axes[0].unit_conversion_factor)
        if component.is_projected and (projection := format_projection(component)):
            yield "projection", projection


def list_codes(authority: str, object_type: PJType) -> list[int]:
    codes = map(int, filter(str.isdigit, database.get_codes(authority, object_type, allow_deprecated=True)))
    min_code = 0 if authority == "EPSG" else USER_DEFINED_CODE + 1
    return sorted(code for code in codes if min_code <= code <= MAX_CODE)


def list_entries() -> Iterator[tuple[Property, int]]:
    for category, name in [("linear", "linear-unit"), ("angular", "angular-unit")]:
        for unit in database.get_units_map("EPSG", category, allow_deprecated=True).values():
            if unit.conv_factor > 0:
                yield (name, format_number(unit.conv_factor)), int(unit.code)
                if category == "linear":
                    yield ("unit-name", unit.name.lower()), int(unit.code)
    for code in list_codes("EPSG", PJType.ELLIPSOID):
        yield ("ellipsoid", format_ellipsoid(Ellipsoid.from_epsg(code))), code
    for code in list_codes("EPSG", PJType.GEODETIC_REFERENCE_FRAME):
        if ellipsoid := Datum.from_epsg(code).ellipsoid:
            yield ("datum-ellipsoid", format_ellipsoid(ellipsoid)), code
    for authority in ["EPSG", "ESRI"]:
        for code in list_codes(authority, PJType.CRS):
            crs = CRS.from_authority(authority, code)
            yield from ((crs_property, code) for crs_property in list_crs_properties(crs))
            conversion: CoordinateOperation | None = crs.coordinate_operation
            identifier = conversion.to_json_dict().get("id", {}) if conversion else {}
            if identifier.get("authority") == "EPSG" and (projection := format_projection(crs)):
                yield ("projection", projection), identifier["code"] + CONVERSION_CODE_OFFSET


def format_codes(codes: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0])
    bounds = ((run[0][1], run[-1][1]) for run in (list(run) for _, run in runs))
    return " ".join(str(first) if first == last else f"{first}-{last}" for first, last in bounds)


def write_table() -> None:
    codes_by_property: defaultdict[Property, set[int]] = defaultdict(set)
    for entry_property, code in list_entries():
        codes_by_property[entry_property].add(code)
    version = database.get_database_metadata("EPSG.VERSION")
    lines = [
        f"# Generated by scripts/generate_crs_table.py from PROJ's copy of the EPSG Dataset {version}.",
        "# The EPSG Dataset is owned by IOGP: https://epsg.org/terms-of-use.html. Values are rounded and abridged.",
    ]
    lines += [f"{name}\t{value}\t{format_codes(codes)}" for (name, value), codes in sorted(codes_by_property.items())]
    TABLE_PATH.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    # `to_proj4` warns that it drops the datum.
    warnings.simplefilter("ignore", UserWarning)
    write_table()
