"""Safe for production as they stand. Everything that varies comes from the environment."""

import os
from pathlib import Path

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from console.access.sso import config as sso
from console.local import environment
from console.local.home import sealing_keys

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel carries the templates and static files inside this package; a checkout, beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

# Deployment

WEB_PROCESSES = environment.number("GREENROOM_WEB_PROCESSES", default=1, least=1)
WEB_THREADS = environment.number("GREENROOM_WEB_THREADS", default=32, least=2)
# A balancer answers 502 if we close a connection as it reuses it. Google's keeps one for 600 s.
IDLE_CONNECTION_SECONDS = 620
RATE_LIMIT = environment.number("GREENROOM_RATE_LIMIT", default=6000, least=1)
TRUSTED_PROXY_COUNT = environment.number("GREENROOM_TRUSTED_PROXIES", default=0, least=0)
DATABASES = {"default": environment.database(pool_size=min(WEB_THREADS, 20))}

SEALING_KEYS = sealing_keys()
SECRET_KEY, *SECRET_KEY_FALLBACKS = environment.signing_keys(SEALING_KEYS)

PUBLIC_URL = environment.public_url()
LINK_ORIGIN = PUBLIC_URL or "http://127.0.0.1:8000"  # For links that leave, as in an alert.
ALLOWED_HOSTS = environment.allowed_hosts(PUBLIC_URL)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # HSTS for subdomains, and preloading, are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# A form carries several copies of a long prompt, at up to 12 bytes a character. The API has
# lower limits of its own.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024
BODY_SECONDS, BODY_PAUSE_SECONDS = 600.0, 30.0
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

ALLOWED_NETWORKS = environment.networks("GREENROOM_ALLOWED_NETWORKS")

CHROMIUM = env.str("GREENROOM_CHROMIUM", default="")
# Chromium has no sandbox for root.
CHROMIUM_SANDBOX = env.bool("GREENROOM_CHROMIUM_SANDBOX", default=os.geteuid() != 0)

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
    "allauth",
    "allauth.account",
    "django_htmx",
    "ninja",
    "pgtrigger",
    "procrastinate.contrib.django",
    "template_partials",
    "console",
    "console.access",
    "console.audit",
    "console.queue",
    "agents",
    "agents.labels",
    "agents.drafts",
    "agents.mcp",
    "agents.resources.defaults",
    "agents.resources.environments",
    "agents.resources.serverless_tools",
    "agents.resources.knowledge",
    "agents.resources.memory",
    "agents.resources.providers",
    "agents.resources.skills",
    "agents.resources.snippets",
    "agents.resources.tool_servers",
    "agents.resources.vaults",
    "executions",
    "executions.alerts",
    "executions.triggers.automations",
    "executions.callbacks",
    "executions.triggers.channels",
    "executions.demo",
    "executions.experiments",
    "executions.workbench",
    "executions.overview",
    "executions.policy",
    "executions.profiles",
    "executions.rollouts",
    "executions.runs",
]

MIDDLEWARE = [
    "console.web.health.HealthMiddleware",
    "executions.telemetry.metrics.metrics_middleware",
    "console.web.request_ids.request_id_middleware",
    "console.web.hosts.known_host_middleware",
    "django.middleware.security.SecurityMiddleware",
    "console.web.uploads.folders_middleware",
    "console.api.middleware.api_middleware",
    "console.web.static_files.StaticFilesMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "console.pages.once.once_middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "console.pages.middleware.PageMiddleware",
]

ROOT_URLCONF = "console.urls"
WSGI_APPLICATION = "console.web.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

API_WEBHOOKS = {
    "alert": "executions.alerts.shapes.AlertPayload",
    "channelReply": "executions.triggers.channels.replies.ChannelReplyPayload",
    "executionFinished": "executions.api.shapes.AgentExecutionCallbackPayload",
    "runFinished": "executions.runs.shapes.AgentRunCallbackPayload",
}
API_EVENTS = [
    "executions.lifecycle.events.SessionStatusEvent",
    "executions.lifecycle.events.SessionStepEvent",
    "executions.lifecycle.events.SessionTextEvent",
]
# A schema is named after its class, unless that name is clear only beside its own module.
API_SCHEMA_NAMES = {
    "Browser": "AgentBrowser",
    "Budget": "DelegationBudget",
    "Defaults": "SessionDefaults",
    "DeliveryStatus": "CallbackDeliveryStatus",
    "Multiagent": "AgentMultiagent",
    "NodeRole": "AgentRunNodeRole",
    "NodeState": "AgentRunNodeStatus",
    "Origin": "VersionOriginType",
    "RequestStatus": "LabelRequestStatus",
    "Retention": "AgentExecutionRetentionPolicy",
    "SkillSave": "SkillSaveRequest",
    "SnippetSave": "SnippetSaveRequest",
    "Status": "AgentExecutionResultStatus",
    "TickResponse": "AutomationTickResponse",
    "TickResult": "AutomationTickResult",
    "Viewport": "BrowserViewport",
}
API_ROUTERS = [
    "agents.api.bulk.router",  # Before the routes that would take its paths for an id.
    "agents.api.routes.router",
    "agents.files.api.router",
    "agents.labels.api.router",
    "agents.api.drafts.router",
    "agents.api.mcp.router",
    "executions.completions.api.router",
    "executions.sessions.api.router",
    "executions.api.routes.router",
    "executions.api.feedback.router",
    "executions.api.files.router",
    "executions.profiles.api.router",
    "executions.runs.api.router",
    "executions.experiments.api.routes.router",
    "executions.experiments.api.sets.router",
    "executions.callbacks.api.router",
    "executions.support.api.router",
    "executions.triggers.automations.api.router",
    "executions.triggers.channels.api.router",
    "executions.overview.api.router",
    "executions.policy.api.router",
    "executions.alerts.api.router",
    "executions.rollouts.api.router",
    "executions.evidence.api.router",
    "agents.resources.defaults.api.router",
    "agents.resources.environments.api.router",
    "agents.resources.serverless_tools.api.router",
    "agents.resources.knowledge.api.router",
    "agents.resources.memory.api.router",
    "agents.resources.providers.api.router",
    "agents.resources.skills.api.router",
    "agents.resources.snippets.api.router",
    "agents.resources.tool_servers.api.router",
    "agents.resources.vaults.api.router",
    "console.audit.api.router",
]

# Background work

# Only workers import these, so they may load large libraries.
TASK_MODULES = [
    "console.once.tasks",
    "agents.resources.knowledge.tasks",
    "executions.alerts.tasks",
    "executions.engine.tasks",
    "executions.triggers.automations.tasks",
    "executions.callbacks.tasks",
    "executions.experiments.tasks",
    "executions.files.tasks",
    "executions.overview.tasks",
    "executions.policy.tasks",
    "executions.rollouts.tasks",
    "executions.runs.tasks",
    "executions.support.tasks",
    "executions.telemetry.tasks",
]
PROCRASTINATE_AUTODISCOVER_MODULE_NAME = ""
WORKER_POLL_SECONDS = 0.25
MODEL_RETRY_SECONDS: list[float] = [1, 2, 4]
PATIENCE_SECONDS = {"awaited": 120, "unattended": 3600}
WORKER_OVERTIME_SECONDS = 3600  # For a writing tool call. Its own timeout ends it sooner.
# For each kind of callback, `(callback) -> payload`.
CALLBACK_PAYLOADS = {
    "execution": "executions.api.shapes.callback_payload",
    "run": "executions.runs.shapes.run_callback_payload",
    "channel": "executions.triggers.channels.replies.reply_payload",
}
CALLBACK_RETRY_SECONDS: float = 5
EVENT_STREAM_SECONDS: float = 30

# Sign-in

AUTH_USER_MODEL = "access.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "console.access.sign_in.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "console.access.pages.forms.SignInForm",
    "change_password": "console.access.pages.forms.ChangePasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {"login": "60/m/ip", "login_failed": "10/m/ip,5/5m/key"}

OIDC = sso.from_environment()
SOCIALACCOUNT_ADAPTER = "console.access.sso.protocol.Adapter"
if OIDC:
    INSTALLED_APPS += sso.APPS

# In the database, so that every process counts the same failed sign-ins.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["template_partials.templatetags.partials", "console.pages.tags"],
            "libraries": {
                "agent_tags": "agents.pages.tags",
                "reach": "agents.resources.pages.tags",
                "editor_tags": "agents.pages.editor.tags",
                "work": "executions.pages.tags",
                "conversation": "executions.pages.conversation_tags",
                "health": "executions.overview.pages.tags",
                "experiment_tags": "executions.experiments.pages.tags",
            },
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

EMBEDDING_CALL = "executions.engine.embeddings.MeteredCall"  # Budgets lie above knowledge bases.

# Each is `(actor, text) -> Iterable[console.pages.search.Hit]`.
SEARCH_FINDERS = [
    "agents.pages.listing.find_by_id_or_name",
    "agents.resources.pages.screens.find_resources",
    "agents.labels.pages.approvals.find_by_id",
    "executions.profiles.pages.reading.find_profiles",
    "executions.support.pages.finding.find_customers_and_words",
    "executions.runs.pages.reading.find_by_id_or_reference",
    "executions.pages.listing.find_by_id_or_reference",
    "executions.sessions.pages.listing.find_by_id_or_title",
    "executions.experiments.pages.reading.find_by_id_or_name",
    "console.access.pages.keys.find_keys",
    "console.access.pages.members.find_members",
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "staticfiles": {"BACKEND": "console.web.static_files.VersionedStorage"},
}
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

# Logging and telemetry

METRICS_TOKEN = env.str("GREENROOM_METRICS_TOKEN", default="").strip()
# Run when any execution ends, unless it is a subagent's.
EXECUTION_LISTENERS = ["telemetry.trace"] if environment.exports_traces() else []

LOG_FORMAT = environment.choice("GREENROOM_LOG_FORMAT", "text", "json")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "console.local.logs.DiscreetFormatter"},
        "json": {"()": "console.local.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "greenroom.requests": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        "django.request": {"level": "ERROR"},
        # These quote URLs, headers and payloads, even in errors. "client" is the MCP SDK's session.
        **{name: {"level": "CRITICAL"} for name in ("httpx2", "httpcore2", "mcp", "client")},
    },
}
