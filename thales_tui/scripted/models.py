"""How the models differ in what they accept, and how the Models API describes them."""

from dataclasses import dataclass, replace

from thales_tui.scripted.request import Json

EFFORTS = ("low", "medium", "high", "xhigh", "max")
THINKING_MODES = ("adaptive", "between_tools", "disabled", "enabled")


@dataclass(frozen=True)
class Model:
    """The defaults describe the newest models."""

    context_window: int = 1_000_000
    max_tokens: int = 128_000
    cache_minimum: int = 512
    efforts: tuple[str, ...] = EFFORTS
    thinking_modes: tuple[str, ...] = ("adaptive",)
    thinks_by_default: bool = True
    top_efforts_need_thinking: bool = True
    binds_thinking: bool = True
    allows_forced_tools: bool = False
    allows_prefill: bool = False
    allows_system_messages: bool = True
    has_tight_schema_limits: bool = False
    deprecated: bool = False


NEWEST = Model()
_V5_5 = replace(NEWEST, has_tight_schema_limits=True)
_V5 = replace(_V5_5, binds_thinking=False, allows_forced_tools=True)
_OPTIONAL_THINKING = ("adaptive", "disabled")
_V4_8 = replace(
    _V5,
    cache_minimum=1024,
    thinking_modes=_OPTIONAL_THINKING,
    thinks_by_default=False,
    top_efforts_need_thinking=False,
)
_V4_7 = replace(_V4_8, cache_minimum=2048, allows_system_messages=False)
_V4_6 = replace(
    _V4_7,
    cache_minimum=4096,
    efforts=("low", "medium", "high", "max"),
    thinking_modes=(*_OPTIONAL_THINKING, "enabled"),
)
_HAIKU_4_5 = replace(
    _V4_6,
    context_window=200_000,
    max_tokens=64_000,
    efforts=(),
    thinking_modes=("enabled", "disabled"),
    allows_prefill=True,
)
_OPUS_4_5 = replace(_HAIKU_4_5, efforts=("low", "medium", "high"), deprecated=True)

MODELS = {
    "claude-opus-5-6": NEWEST,
    "claude-sonnet-5-6": NEWEST,
    "claude-fable-5-2": _V5_5,
    "claude-mythos-5-2": _V5_5,
    "claude-haiku-5-5": replace(_V5_5, thinking_modes=_OPTIONAL_THINKING, allows_forced_tools=True),
    "claude-opus-5-5": _V5_5,
    "claude-sonnet-5-5": replace(_V5_5, thinking_modes=("adaptive", "between_tools")),
    "claude-fable-5-1": _V5_5,
    "claude-mythos-5-1": _V5_5,
    "claude-fable-5": _V5,
    "claude-mythos-5": _V5,
    "claude-opus-5": replace(_V5, thinking_modes=_OPTIONAL_THINKING),
    "claude-sonnet-5": replace(_V4_8, thinks_by_default=True, allows_system_messages=False),
    "claude-opus-4-8": _V4_8,
    "claude-opus-4-7": _V4_7,
    "claude-opus-4-6": _V4_6,
    "claude-sonnet-4-6": replace(_V4_6, cache_minimum=1024),
    "claude-haiku-4-5": _HAIKU_4_5,
    "claude-haiku-4-5-20251001": _HAIKU_4_5,
    "claude-opus-4-5": _OPUS_4_5,
    "claude-opus-4-5-20251101": _OPUS_4_5,
}


def thinking_mode(body: Json, model: Model) -> str:
    default = "adaptive" if model.thinks_by_default else "disabled"
    return str((body.get("thinking") or {}).get("type", default))


def describe(model_id: str, model: Model) -> Json:
    yes, no = {"supported": True}, {"supported": False}
    efforts = {level: yes if level in model.efforts else no for level in EFFORTS}
    modes = {mode: yes if mode in model.thinking_modes else no for mode in THINKING_MODES}
    everywhere = ("batch", "citations", "code_execution", "image_input", "pdf_input", "structured_outputs")
    return {
        "type": "model",
        "id": model_id,
        "display_name": model_id,
        "created_at": "2026-01-01T00:00:00Z",
        "lifecycle": "deprecated" if model.deprecated else "active",
        "line": next((line for line in ("opus", "sonnet", "haiku", "fable", "mythos") if line in model_id), None),
        "max_input_tokens": model.context_window,
        "max_tokens": model.max_tokens,
        "capabilities": {
            **dict.fromkeys(everywhere, yes),
            "async_tools": no,
            "context_management": no,
            "effort": {"supported": bool(model.efforts), **efforts},
            "server_tools": {**yes, "code_execution": yes, "web_search": yes},
            "thinking": {**yes, "types": modes},
        },
    }
