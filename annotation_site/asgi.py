"""The web application, as `florp serve` runs it."""

import ast
import sys
import threading
from typing import Any

from annotation_site import wsgi
from annotation_site.gateway.routing import Gateway
from annotation_site.sign_in_links import is_signed_in

_parse, _parsing = ast.parse, threading.RLock()


def _parse_in_turn(*arguments: Any, **options: Any) -> Any:
    with _parsing:
        return _parse(*arguments, **options)


# Pydantic parses source as a first request imports settings. In two threads at once, Python 3.11 can fail.
ast.parse = _parse_in_turn
# Storing an answer waits for the GIL some twenty times, by default for 5 ms each while an export runs.
sys.setswitchinterval(0.0002)
application = Gateway(wsgi.application, is_signed_in)
