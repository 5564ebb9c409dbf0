"""A short fingerprint of plain values, the same on any machine."""

import hashlib
import json

#: json.dumps would make one for each call, and a pull takes a digest of each file's name.
_ENCODER = json.JSONEncoder(sort_keys=True)


def digest(*values: object) -> str:
    return hashlib.sha256(_ENCODER.encode(values).encode()).hexdigest()[:16]
