"""The subset of JSON Schema that strict tools and output formats may use."""

import re
from collections.abc import Iterator

from thales_tui.scripted.faults import require
from thales_tui.scripted.models import Model
from thales_tui.scripted.request import Json

UNSUPPORTED_KEYWORDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength"),
    *("maxItems", "uniqueItems", "contains", "prefixItems"),
    *("minProperties", "maxProperties", "patternProperties", "propertyNames"),
    *("oneOf", "not", "if"),
}
FORMATS = {"date", "time", "date-time", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}
LOOKAROUND_OR_BACKREFERENCE = re.compile(r"\(\?<?[=!]|\\[1-9bB]")
MAX_OPTIONAL_PARAMETERS = 24
MAX_UNION_PARAMETERS = 16


def check_strict_schemas(body: Json, model: Model) -> None:
    tools = enumerate(body.get("tools", []))
    schemas = {f"tools.{index}.input_schema": tool["input_schema"] for index, tool in tools if tool.get("strict")}
    most_tools = 20 if model.has_tight_schema_limits else 256
    require(len(schemas) <= most_tools, f"tools: too many strict tools ({len(schemas)} > {most_tools})")
    if output_format := (body.get("output_config") or {}).get("format"):
        schemas["output_config.format.schema"] = output_format["schema"]

    optional = unions = 0
    for path, schema in schemas.items():
        for node in _walk(schema, schema, path):
            _check_node(node, path)
            for name, parameter in node.get("properties", {}).items():
                optional += name not in node.get("required", [])
                unions += "anyOf" in parameter or isinstance(parameter.get("type"), list)
    if model.has_tight_schema_limits:
        require(optional <= MAX_OPTIONAL_PARAMETERS, f"strict schemas: too many optional parameters ({optional})")
        require(unions <= MAX_UNION_PARAMETERS, f"strict schemas: too many union parameters ({unions})")


def _walk(node: Json, root: Json, path: str, entered: tuple[str, ...] = ()) -> Iterator[Json]:
    yield node
    if reference := node.get("$ref"):
        require(reference.startswith("#"), f"{path}: $ref must be local")
        require(reference not in entered, f"{path}: recursive schemas are not supported")
        target = root
        for step in reference.split("/")[1:]:
            require(step in target, f"{path}: {reference} is not defined")
            target = target[step]
        yield from _walk(target, root, path, (*entered, reference))
    items = [node["items"]] if "items" in node else []
    for child in (
        *node.get("properties", {}).values(),
        *node.get("anyOf", []),
        *node.get("allOf", []),
        *items,
    ):
        yield from _walk(child, root, path, entered)


def _check_node(node: Json, path: str) -> None:
    unsupported = sorted(UNSUPPORTED_KEYWORDS & node.keys())
    require(not unsupported, f"{path}: {', '.join(unsupported)} is not supported")
    types = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if "object" in types or "properties" in node:
        require(node.get("additionalProperties") is False, f"{path}: additionalProperties must be false")
    require(node.get("minItems", 0) in (0, 1), f"{path}: minItems must be 0 or 1")
    require("format" not in node or node["format"] in FORMATS, f"{path}: unknown format {node.get('format')}")
    require(not LOOKAROUND_OR_BACKREFERENCE.search(node.get("pattern", "")), f"{path}: pattern is too complex")
    literals = [*node.get("enum", []), node.get("const")]
    require(not any(isinstance(it, dict | list) for it in literals), f"{path}: enum and const must be primitive")
