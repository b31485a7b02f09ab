"""One settings file, fed by the environment. docs/deployment.md lists the variables."""

import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ

from advstudy.server.secret_files import kept_secret
from attacks.engine.remote.endpoints import registered_endpoints
from attacks.errors import InputError
from attacks.home import open_home

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
HOME = open_home()

DEBUG = env.bool("ADVSTUDY_DEBUG", default=False)
SECRET_KEY = env.str("ADVSTUDY_SECRET_KEY", default="") or kept_secret(HOME / "secret-key")

# Address

PUBLIC_URL = env.str("ADVSTUDY_PUBLIC_URL", default="").strip().rstrip("/").lower()
BEHIND_HTTPS_PROXY = PUBLIC_URL.startswith("https://")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ADVSTUDY_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    if not re.fullmatch(r"https?://[^/?#@\s]+", PUBLIC_URL):
        raise SystemExit("ADVSTUDY_PUBLIC_URL must look like https://study.example.org, with no path after the name.")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if BEHIND_HTTPS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "drf_spectacular_sidecar",
    "attacks",
    "annotation",
    "advstudy",
]
MIDDLEWARE = [
    "advstudy.api.errors.middleware",
    "advstudy.server.proxy.forwarded_address",
    "django.middleware.security.SecurityMiddleware",
    "advstudy.server.request_size.refuse_oversized",
    "advstudy.server.transfers.watch_responses",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "advstudy.server.request_size.refuse_large_from_strangers",
    "advstudy.dashboard.repeats.act_once",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "advstudy.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package; a checkout, beside it.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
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
FORM_RENDERER = "advstudy.dashboard.forms.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # no collectstatic step
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en", "English"), ("de", "German"), ("fr", "French"), ("es", "Spanish")]  # of volunteers' pages
TIME_ZONE = env.str("ADVSTUDY_TIME_ZONE", default="UTC")
FORMAT_MODULE_PATH = "advstudy.dashboard.formats"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"redacting": {"()": "advstudy.server.logs.RedactingFormatter", "fmt": "%(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},  # it would log whatever was typed as a user name
        "gunicorn.error": {"handlers": ["stderr"]},  # its own handler would not redact
    },
}

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", default=""):
    database = env.db_url("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "advstudy.sqlite3"}
    if not database["NAME"].exists():
        database["NAME"].touch(mode=0o600)
if "sqlite" in database["ENGINE"]:
    # Without all of WAL, the timeout and IMMEDIATE, concurrent writers get "database is locked".
    database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "timeout": 20,
        "transaction_mode": "IMMEDIATE",
    }
else:
    database["OPTIONS"] = {"connect_timeout": 10} | database.get("OPTIONS", {})
# Servers run a fixed number of threads, so one lasting connection each does a pool's job.
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

# Access

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "dashboard:login"
LOGIN_REDIRECT_URL = "dashboard:home"
NEW_VOLUNTEERS_PER_HOUR = env.int("ADVSTUDY_NEW_VOLUNTEERS_PER_HOUR", default=1500)  # from one address: a large hall
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "dashboard/locked_out.html"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": ["'self'"],
    }
}

# The API. Everything is given by name, so that only the web process imports it.

API_REQUESTS_PER_MINUTE = env.int("ADVSTUDY_API_REQUESTS_PER_MINUTE", default=3000)  # for a user, in a web process
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["advstudy.api.access.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["advstudy.api.access.ResearchersWrite"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": f"{API_REQUESTS_PER_MINUTE}/minute"},
    "DEFAULT_RENDERER_CLASSES": ["advstudy.api.json.OrjsonRenderer"],
    "DEFAULT_PARSER_CLASSES": ["advstudy.api.json.OrjsonParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "advstudy.api.json.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "advstudy.api.schema.StrictSchema",
    "EXCEPTION_HANDLER": "advstudy.api.errors.handle",
    "NON_FIELD_ERRORS_KEY": "__all__",  # as in Django's models
    "DATETIME_FORMAT": None,  # left to the renderer
}
SPECTACULAR_SETTINGS = {
    "TITLE": "advstudy",
    "VERSION": "1",
    "DESCRIPTION": "Upload texts, attack them, run a study and read its answers. "
    "Make a token [in the dashboard](/admin/api/), and give it under Authorize to try things here.",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": [
        "advstudy.api.schema.make_exact",
        "drf_spectacular.hooks.postprocess_schema_enum_id_removal",
    ],
}

# What the dashboard and the API may choose from, as NAME=WHERE,... Only the server's owner can add to these.

VICTIMS = env.dict("ADVSTUDY_VICTIMS", default={})
LEXICONS = env.dict("ADVSTUDY_LEXICONS", default={})
CONSTRAINTS = env.dict("ADVSTUDY_CONSTRAINTS", default={})
METRICS = env.dict("ADVSTUDY_METRICS", default={})
METHODS = env.dict("ADVSTUDY_METHODS", default={})
EDITS = env.dict("ADVSTUDY_EDITS", default={})
VECTORS = env.dict("ADVSTUDY_VECTORS", default={})
try:
    registered_endpoints()  # the engine reads ADVSTUDY_ENDPOINTS itself; a mistake in that file should show at once
except InputError as error:
    raise SystemExit(str(error)) from None

# Jobs

# By name, so that only a worker imports what they need.
JOB_HANDLERS = {
    "preview": "attacks.services.uploads.preview_upload",
    "import": "attacks.services.uploads.import_upload",
    "sample": "attacks.services.sampling.draw_run_sample",
    "chunk": "attacks.services.chunks.attack_chunk",
    "train": "attacks.services.training.train_victim",
    "evaluate": "attacks.services.evaluating.evaluate_run",
    "measure": "attacks.services.measuring.measure_runs",
    "clear": "attacks.services.deletion.clear_dataset",
    "clear_run": "attacks.services.deletion.clear_run",
    "launch": "annotation.services.launching.freeze",
    "simulate": "annotation.services.simulation.fill_copy",
    "judge": "annotation.services.judge_job.ask_judge",
    "score_study": "annotation.services.scoring.score_study",
    "clear_study": "annotation.services.deletion.clear_study",
}
JOB_GROUP_FAILURE_HANDLERS = {"run": "attacks.services.runs.fail_run"}
SWEEPER_CHORES = [
    "advstudy.server.disk.log_disk_trouble",
    "attacks.jobs.queue.sweep",
    "annotation.services.progress.sweep",
    "annotation.services.erasure.empty_write_ahead_log",
    "attacks.services.uploads.clear_abandoned",
]
JOB_LEASE = timedelta(seconds=env.float("ADVSTUDY_LEASE_SECONDS", default=30))
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="")
# Without these, a Redis that has stopped answering would hold a web request for ever.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {"socket_connect_timeout": 2, "socket_timeout": 2}
if not CELERY_BROKER_URL:
    CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT = "localhost", "advstudy.server.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": HOME / "queue", "polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
