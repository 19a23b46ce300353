"""Listing the routes, and making a request that leaves the database as it was."""

import io
import json
import re
import zipfile
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from experiments.models.api_token import ApiToken
from experiments.operations.accounts.api_tokens import issue_token

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + PARAMETER.sub(r"<\1>", str(each.pattern))
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def template_of(rule):
    """The rule's path, with a `{row}` for each id."""
    return PARAMETER.sub(lambda match: str(rule.path.get(match[1], f"{{{match[1]}}}")), rule.route)


def filled(value, ids):
    if isinstance(value, dict):
        return {key: filled(each, ids) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(each, ids) for each in value]
    return re.sub(r"\{(\w+)\}", lambda row: str(ids[row[1]]), value) if isinstance(value, str) else value


def readable(content):
    """With whatever a zip, a workbook or a Parquet file packs."""
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            return "\n".join(f"{name}\n{readable(packed.read(name))}" for name in packed.namelist())
    if content.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    return content.decode(errors="replace")


def snapshot():
    return {model.__name__: list(model.objects.order_by("pk").values_list()) for model in apps.get_models()}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Reply(NamedTuple):
    status: int
    location: str
    text: str
    changed_tables: list[str]


class Walker:
    """Asks as any of the world's people: for pages by session, and of the API by token."""

    def __init__(self, world):
        self.ids, self.sessions, self.tokens = world.ids, world.sessions, {"participant": world.ids["token"]}
        self.tokens |= {name: issue_token(name) for name in world.users}
        # A token's use is noted now and then, which must not pass for a refused request's doing.
        ApiToken.objects.update(last_used_at=timezone.now() + timedelta(days=1))
        self.client, self.before = Client(raise_request_exception=False), snapshot()

    def ask(self, rule, person, *, method=None, csrf=False, **ids):
        ids, headers, writes = self.ids | ids, {}, []
        self.client.cookies.clear()
        self.client.handler.enforce_csrf_checks = csrf
        if person == "participant" or (person != "anonymous" and rule.route.startswith("/api/")):
            headers["Authorization"] = f"Token {self.tokens[person]}"
        elif person != "anonymous":
            self.client.cookies["sessionid"] = self.sessions[person]
        body = filled(rule.body or {}, ids)
        content = (json.dumps(body), "application/json") if rule.json else self._form(body)

        def note_writes(execute, sql, *arguments):
            writes.append(not sql.lstrip("( ").startswith(("SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK")))
            return execute(sql, *arguments)

        with undone(), connection.execute_wrapper(note_writes):
            response = self.client.generic(
                method or rule.method.replace("*", "GET"),
                f"{filled(template_of(rule), ids)}?{urlencode(filled(rule.query or {}, ids), doseq=True)}",
                *content,
                headers=headers,
            )
            text = f"{response.exc_info or ''}{readable(response.getvalue()).strip()}\n{response.headers}"
            after = snapshot() if any(writes) else self.before
        changed = [table for table, found in after.items() if found != self.before[table]]
        return Reply(response.status_code, response.get("Location", ""), text, changed)

    @staticmethod
    def _form(body):
        return urlencode(body, doseq=True), "application/x-www-form-urlencoded"
