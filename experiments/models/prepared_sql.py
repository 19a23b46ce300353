"""Statements that are built once. For each start or answer, the ORM would spend most of its time on that."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.expressions import DatabaseDefault
from django.db.models.query import ModelIterable

Reader = Callable[[list[Any], Any], list[Any]]
"""Turns the rows that a database gave into results."""
ROWS_PER_INSERT = 200


class _Blank(Expression):
    """Stands for an argument of a prepared query."""

    output_field: Field = Field()

    def __init__(self, place: int) -> None:
        super().__init__()
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(query_for: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Decorate a function whose arguments, which are numbers, texts or times, only go into its filters.

    The result gives a list: of tuples for a `values_list`, and otherwise of instances with their annotations.
    """

    @cache
    def compiled(arguments: int) -> tuple[str, Sequence[Any], Reader]:
        queryset = query_for(*map(_Blank, range(arguments)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return sql, parameters, _row_reader(queryset, compiler)

    def run(*arguments: Any) -> list[Any]:
        database, (sql, parameters, read) = connections[DEFAULT_DB_ALIAS], compiled(len(arguments))
        adapt = database.ops.adapt_datetimefield_value
        given = [adapt(each) if isinstance(each, datetime) else each for each in arguments]
        with database.cursor() as cursor:
            cursor.execute(
                sql, [given[each.place] if isinstance(each, _Blank) else each for each in parameters]
            )
            return read(cursor.fetchall(), database)

    return run


def _row_reader(queryset: QuerySet[Any, Any], compiler: Any) -> Reader:
    columns = [column for column, *_ in compiler.select]
    converters, annotations = compiler.get_converters(columns).items(), compiler.annotation_col_map
    gives_instances = queryset._iterable_class is ModelIterable
    places = compiler.klass_info["select_fields"] if gives_instances else []
    names = [columns[place].target.attname for place in places]

    def read(row: Sequence[Any], database: Any) -> Any:
        cells = list(row)
        for place, (functions, column) in converters:
            for convert in functions:
                cells[place] = convert(cells[place], column, database)
        if not gives_instances:
            return tuple(cells)
        instance = queryset.model.from_db(DEFAULT_DB_ALIAS, names, [cells[place] for place in places])
        vars(instance).update((name, cells[place]) for name, place in annotations.items())
        return instance

    if not (converters or gives_instances):
        return lambda rows, database: rows
    return lambda rows, database: [read(row, database) for row in rows]


@cache
def _insertion(model: type[Model]) -> tuple[str, str, list[Field]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns, blanks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ', f"({blanks})", fields


def _cell(row: Model, field: Field, database: Any) -> Any:
    value = field.pre_save(row, add=True)
    return field.get_db_prep_save(field.db_default if isinstance(value, DatabaseDefault) else value, database)


def insert(row: Model) -> None:
    """Store a new row and set its `pk`, as `save` would."""
    database, (head, blanks, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    values = [_cell(row, field, database) for field in fields]
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            cursor.execute(f'{head}{blanks} RETURNING "{row._meta.pk.column}"', values)
            (row.pk,) = cursor.fetchone()
        else:
            cursor.execute(head + blanks, values)
            row.pk = cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_all(rows: Sequence[Model]) -> None:
    """Store new rows of one table. Unlike `bulk_create`, it opens no transaction, and sets no `pk`."""
    if not rows:
        return
    database, (head, blanks, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(rows[0]))
    with database.cursor() as cursor:
        for first in range(0, len(rows), ROWS_PER_INSERT):
            some = rows[first : first + ROWS_PER_INSERT]
            values = [_cell(row, field, database) for row in some for field in fields]
            cursor.execute(head + ", ".join([blanks] * len(some)), values)


@cache
def _updating(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Field]]:
    fields = [field for field in model._meta.concrete_fields if field.name in names]
    assert len(fields) == len(names)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "{model._meta.pk.column}" = %s', fields


def update(row: Model, *names: str) -> None:
    """Store these fields of a row, as `save(update_fields=names)` would."""
    database, (sql, fields) = connections[DEFAULT_DB_ALIAS], _updating(type(row), names)
    values = [field.get_db_prep_save(field.pre_save(row, False), database) for field in fields]
    with database.cursor() as cursor:
        cursor.execute(sql, [*values, row.pk])
