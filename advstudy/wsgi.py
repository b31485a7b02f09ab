import os

from django.core.wsgi import get_wsgi_application
from django.db import connection

from attacks import schema

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "advstudy.settings")
application = get_wsgi_application()
schema.prepare()
connection.close()  # or the processes that gunicorn forks would share it
