"""Reads the headers in which a gateway says that a different model answered than the one the reply's body names."""

from slantwise.providers.base import Raw
from slantwise.providers.model_names import FALLBACK_MARK
from slantwise.providers.wires.faults import header
from slantwise.text import well_formed

# These headers are LiteLLM's, Cloudflare's and Helicone's. Each is 0 where the first choice of model answered.
_FALLBACK_COUNTS = ("x-litellm-attempted-fallbacks", "cf-aig-step", "helicone-fallback-index")
_MODEL_GROUP = "x-litellm-model-group"
HEADERS = (*_FALLBACK_COUNTS, _MODEL_GROUP)


def model_that_replied(raw: Raw, named: str, asked: str) -> str:
    """Returns the version to record for a reply whose body names the model `named`, when `asked` was requested."""
    if not raw.headers:
        return named
    group = well_formed(header(raw, _MODEL_GROUP)).strip()
    # LiteLLM writes the requested name into the body. A group with a star is a pattern, and names no model.
    replied = group if group and "*" not in group and named in ("", asked) else named
    is_fallback = any(header(raw, name).strip() not in ("", "0") for name in _FALLBACK_COUNTS)
    return f"{replied or 'an unnamed model'}{FALLBACK_MARK}" if is_fallback else replied
