"""One digest for anything that JSON can hold."""

import hashlib
import json


def digest_of(*parts: object) -> str:
    """Journals and results hold these, so the spelling of the JSON must not change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
