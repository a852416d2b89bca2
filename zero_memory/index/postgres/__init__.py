"""The team index: many repositories' records in one PostgreSQL database."""

from importlib.util import find_spec

from zero_memory.errors import TeamError, missing_extra

if find_spec("psycopg") is None:
    raise TeamError(missing_extra("postgres"))
