"""Django's settings. docs/how-to/hosting.md lists the variables that they read."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from analysis.errors import FlorpError
from annotation_site.home_folder import florp_home, last_address, secret_key
from annotation_site.mail import email_settings

env = environ.Env()
FLORP_HOME = florp_home()
SECRET_KEY = env.str("FLORP_SECRET_KEY", "") or secret_key(FLORP_HOME)
FLORP_FIRST_LINK = env.str("FLORP_FIRST_LINK", "")
DEBUG = False
REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL and not REDIS_URL.startswith(("redis://", "rediss://", "redis+socket://")):
    raise FlorpError("REDIS_URL should look like redis://HOST:6379/0.", code="bad_redis_url")

_public = urlsplit(env.str("FLORP_URL", "").rstrip("/"))
if _public.geturl() and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise FlorpError(
        "FLORP_URL should look like https://studies.example.edu, with no path after the name.",
        code="bad_public_url",
    )
FLORP_URL = _public.geturl() or last_address(FLORP_HOME)
FLORP_URL_IS_SET = bool(_public.hostname)
# Florp builds no link from the Host header, so a server with no public name accepts any host.
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"] if _public.hostname else ["*"]
CSRF_TRUSTED_ORIGINS = [_public.geturl()] if _public.hostname else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _public.scheme == "https" else None
SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 30 * 24 * 3600, True
# The proxy redirects to HTTPS, as health checks use HTTP. Preloading is the domain owner's choice.
SILENCED_SYSTEM_CHECKS = ["security.W008", "security.W021"]
# The admin's cookies never travel with a participant's requests.
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = "/admin/"

_proxies = env.str("FLORP_PROXIES", "") or ("1" if _public.scheme == "https" else "0")
if not _proxies.isdecimal():
    raise FlorpError(
        "FLORP_PROXIES should be the number of proxies in front of Florp, such as 1.", code="bad_proxies"
    )
FLORP_PROXIES = int(_proxies)

_starts = env.str("FLORP_STARTS_PER_MINUTE", "") or "1000"
if not _starts.isdecimal() or not int(_starts):
    raise FlorpError(
        "FLORP_STARTS_PER_MINUTE should be a whole number above 0, such as 1000.", code="bad_start_rate"
    )
FLORP_STARTS_PER_MINUTE = int(_starts)


def _above_zero(name: str, default: float, example: str) -> float:
    with suppress(ValueError):
        if not (text := env.str(name, "")) or 0 < float(text) < math.inf:
            return float(text or default)
    raise FlorpError(
        "{name} should be a number above 0, such as {example}.",
        code="bad_variable",
        name=name,
        example=example,
    )


FLORP_JOB_HOURS = _above_zero("FLORP_JOB_HOURS", 12, "12")
# With 0, the limit follows from the machine's memory.
FLORP_JOB_MEMORY_MB = _above_zero("FLORP_JOB_MEMORY_MB", 0, "4000")

EMAIL_URL = env.str("EMAIL_URL", "")
vars().update(email_settings(EMAIL_URL))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"florp@{_public.hostname or 'localhost'}"

FLORP_PROLIFIC_URL = env.str("FLORP_PROLIFIC_URL", "").rstrip("/") or "https://api.prolific.com"
if not FLORP_PROLIFIC_URL.startswith(("http://", "https://")):
    raise FlorpError("FLORP_PROLIFIC_URL should look like https://api.prolific.com.", code="bad_prolific_url")
FLORP_PROLIFIC_TOKEN = env.str("FLORP_PROLIFIC_TOKEN", "").strip()
FLORP_PROLIFIC_WEBHOOK_SECRET = env.str("FLORP_PROLIFIC_WEBHOOK_SECRET", "").strip()

_database: dict[str, Any]
if _database_url := env.str("DATABASE_URL", ""):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise FlorpError(
            "DATABASE_URL should look like postgres://USER:PASSWORD@HOST:5432/NAME.", code="bad_database_url"
        )
    _database = env.db_url_config(_database_url)
    _database["OPTIONS"] = {"connect_timeout": 5} | _database.get("OPTIONS", {})
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": FLORP_HOME / "florp.sqlite3",
        "OPTIONS": {
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; "
                "PRAGMA secure_delete=ON"
            ),
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    # Florp has its own admin. This app's table is in stored databases and backups.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "experiments.apps.Experiments",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotation_site.content_policy.content_policy",
    "annotation_site.compression.CompressText",
    "experiments.api.nul.refuse_nul",
    "annotation_site.answers_skip_middleware.skip_sessions_for_answers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotation_site.urls"
LOGIN_URL, LOGIN_REDIRECT_URL = "admin:login", "admin:index"
CSRF_FAILURE_VIEW = "experiments.admin.accounts.signing_in.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
TIME_ZONE = "UTC"

# A wheel carries the top-level templates/ and static/ inside this package.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "media": {
        "BACKEND": "annotation_site.storage.WholeFileStorage",
        "OPTIONS": {"location": FLORP_HOME / "media", "allow_overwrite": True},
    },
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "experiments.operations.accounts.api_tokens.EndTokensOnNewPassword"},
]
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["experiments.api.authentication.HashedTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "experiments.api.base.IgnoreAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "experiments.api.schema.Schema",
    "EXCEPTION_HANDLER": "experiments.api.errors.error_reply",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Florp",
    "DESCRIPTION": "Researchers send `Authorization: Token …`, with a token from their account page. "
    "An error has a `detail` for people and a stable `code` for programs.",
    "VERSION": "1",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "defaultModelsExpandDepth": 0, "validatorUrl": None},
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_NAME_OVERRIDES": {"HspMethodEnum": ["florp", "white"]},
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "annotation_site.logs.WithoutTokens"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # httpx would log each address that it calls, and Sona's address holds a secret.
        "httpx": {"level": "WARNING"},
    },
}
