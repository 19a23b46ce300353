"""The web application, as `florp serve` runs it."""

import sys

from annotation_site import wsgi
from annotation_site.gateway import Gateway
from annotation_site.sign_in_links import is_signed_in

# Storing an answer waits for the GIL some twenty times, by default for 5 ms each while an export runs.
sys.setswitchinterval(0.0002)
application = Gateway(wsgi.application, is_signed_in)
