"""The web application, as `florp serve` runs it."""

import sys

from annotation_site import wsgi
from annotation_site.gateway import Gateway
from annotation_site.sign_in import is_signed_in

# An answer waits for the interpreter some twenty times, and by default 5 ms each time while an export runs.
sys.setswitchinterval(0.0002)
application = Gateway(wsgi.application, is_signed_in)
