from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from annotation_site.sign_in_links import sign_in
from experiments.views.media import medium
from experiments.views.participant import study_page


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Report health: whether answers can be stored. The broker is not checked."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"detail": "The database cannot be reached.", "code": "unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("api/v1/", include("experiments.api.urls")),
    path("s/<slug:slug>/", study_page, name="study-page"),
    path("media/<slug:digest>", medium, name="medium"),
    path("healthz", healthz),
    path("admin/sign-in/<int:user_id>/<str:token>/", sign_in, name="sign-in"),
    # Without `include`, the module is imported at its first request.
    path("admin/", ("experiments.admin.urls", "admin", "admin")),
    path("", require_safe(RedirectView.as_view(pattern_name="admin:index"))),
]
