"""Tests run on the server at DATABASE_URL or, without one, on a throwaway private PostgreSQL."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import environ
import pgtrigger
import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test import TransactionTestCase

from console.local.postgres import PrivateDatabase


@contextmanager
def reachable_folder():
    """A temporary folder that PostgreSQL's user can enter. Under root, `tmp_path` is not one."""
    with tempfile.TemporaryDirectory(prefix="greenroom-", dir="/tmp") as name:
        Path(name).chmod(0o711)
        yield Path(name)


@pytest.fixture(scope="session")
def database_server_url():
    if url := os.environ.get("DATABASE_URL"):
        yield url
        return
    with reachable_folder() as home:
        database = PrivateDatabase(home, durable=False)
        with database.running():
            yield database.url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(database_server_url, django_db_modify_db_settings_parallel_suffix):
    server = environ.Env.db_url_config(database_server_url)
    database = settings.DATABASES["default"]
    database["OPTIONS"].update(server.pop("OPTIONS", {}))
    database.update({key: server[key] for key in ("NAME", "USER", "PASSWORD", "HOST", "PORT")})


@pytest.fixture(scope="session", autouse=True)
def _quick_flush():
    """After a test that commits, Django would rewrite every table's files and every permission."""
    kept = {"django_content_type", "auth_permission"}

    def delete_rows(case):
        tables = set(connection.introspection.django_table_names()) - kept
        triggers = [trigger.get_uri(model) for model, trigger in pgtrigger.registered()]
        with transaction.atomic(), pgtrigger.ignore(*triggers), connection.cursor() as cursor:
            cursor.execute("; ".join(f'DELETE FROM "{table}"' for table in sorted(tables)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", delete_rows)
        yield
