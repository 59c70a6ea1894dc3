"""Safe for production as they stand. Everything that varies comes from the environment."""

from ipaddress import ip_network
from pathlib import Path

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel carries the templates and static files inside this package; a checkout, beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

# Deployment

DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///greenroom")}
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
    "min_size": 1,
    "max_size": 10,
    "timeout": 5,
}
WEB_THREADS = env.int("GREENROOM_WEB_THREADS", default=16)
TRUSTED_PROXY_COUNT = env.int("GREENROOM_TRUSTED_PROXIES", default=0)
SEALING_KEYS = env.list("GREENROOM_SEALING_KEYS", default=[])
SECRET_KEY = "replaced-by-a-key-derived-from-the-sealing-keys"
ALLOWED_HOSTS = ["localhost", "127.0.0.1"]
TRUSTED_PROXY_COUNT = env.int("GREENROOM_TRUSTED_PROXIES", default=0)
ALLOWED_NETWORKS = [  # Parsed here, so that a typing mistake stops the start and not a request.
    str(ip_network(network.strip(), strict=False))
    for network in env.list("GREENROOM_ALLOWED_NETWORKS", default=[])
]

# Application

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
    "pgtrigger",
    "template_partials",
    "console",
    "console.access",
    "console.audit",
    "agents",
    "agents.labels",
    "agents.resources.defaults",
    "agents.resources.environments",
    "agents.resources.providers",
    "agents.resources.tool_servers",
    "agents.resources.vaults",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "console.api.envelope.envelope_middleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "console.pages.middleware.PageMiddleware",
]

ROOT_URLCONF = "console.urls"
WSGI_APPLICATION = "console.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = 12 * 1024 * 1024

API_ROUTERS = [
    "agents.api.routes.router",
    "console.audit.api.router",
]

# Sign-in

AUTH_USER_MODEL = "access.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["template_partials.templatetags.partials", "console.templatetags.ui"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "console.pages.rendering.page_context",
            ],
        },
    }
]

FORM_RENDERER = "console.pages.forms.Renderer"
CSRF_FAILURE_VIEW = "console.pages.errors.csrf_failure"

# Each is `(actor, text) -> Iterable[console.pages.search.Hit]`.
SEARCH_FINDERS = [
    "agents.pages.search.find_agents",
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Logging

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "loggers": {
        # These quote URLs, headers and payloads, even in errors. "client" is the MCP SDK's session.
        name: {"level": "CRITICAL"}
        for name in ("httpx2", "httpcore2", "mcp", "client")
    },
}
