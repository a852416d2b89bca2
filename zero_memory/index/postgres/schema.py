"""The tables, and the steps that bring an older database up to them."""

import psycopg

from zero_memory.errors import TeamError
from zero_memory.index.postgres.connection import Connection

# Only ever append. A step that changes what is indexed must also clear `observations.version`,
# so that the next publish sends every record again.
MIGRATIONS = (
    """
    CREATE TABLE zero_repositories (
        name text PRIMARY KEY,
        language text NOT NULL,
        records integer NOT NULL,
        published_at timestamptz NOT NULL
    );
    CREATE TABLE observations (
        repository text NOT NULL,
        id text NOT NULL,
        title text NOT NULL,
        type text NOT NULL,
        project text NOT NULL,
        scope text NOT NULL,
        topic_key text,
        session_id text,
        created_at timestamptz,
        dated_at timestamptz,
        version text NOT NULL,
        labels text[] NOT NULL,
        search tsvector NOT NULL,
        content jsonb NOT NULL,
        PRIMARY KEY (repository, id)
    );
    -- Ranking reads `search` for thousands of rows and `content` for a few.
    ALTER TABLE observations ALTER search SET STORAGE MAIN, SET (toast_tuple_target = 8160);
    CREATE INDEX observations_search ON observations USING gin (search);
    CREATE INDEX observations_labels ON observations USING gin (labels);
    CREATE INDEX observations_date ON observations (dated_at DESC NULLS LAST);
    CREATE INDEX observations_id ON observations (id text_pattern_ops);
    CREATE TABLE zero_terms (term text COLLATE "C" PRIMARY KEY, records integer NOT NULL);
    CREATE TABLE zero_lineage (
        repository text NOT NULL,
        id text NOT NULL,
        version text,
        changed_at double precision NOT NULL,
        git_commit text NOT NULL,
        committed boolean NOT NULL,
        publisher text NOT NULL,
        PRIMARY KEY (repository, id)
    );
    """,
)
_EMBEDDINGS = """
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE zero_embeddings (
        repository text NOT NULL,
        id text NOT NULL,
        embedding vector({dimensions}) NOT NULL,
        PRIMARY KEY (repository, id),
        FOREIGN KEY (repository, id) REFERENCES observations ON DELETE CASCADE
    );
    CREATE INDEX zero_embeddings_hnsw ON zero_embeddings USING hnsw (embedding vector_cosine_ops);
"""


def settings(connection: Connection) -> dict[str, str]:
    """Empty for a database to which nothing has been published."""
    if connection.execute("SELECT to_regclass('zero_settings')").fetchall() == [(None,)]:
        return {}
    found: dict[str, str] = dict(
        connection.execute("SELECT name, value FROM zero_settings").fetchall()
    )
    if int(found["schema"]) > len(MIGRATIONS):
        raise TeamError("A newer release has migrated the team index. Upgrade zero-memory.")
    return found


def require_current(connection: Connection) -> dict[str, str]:
    """For readers, who may not be allowed to migrate."""
    found = settings(connection)
    if int(found.get("schema", 0)) < len(MIGRATIONS):
        state = "has an older schema" if found else "is empty"
        raise TeamError(f"The team index {state}. Run `zero team publish` in a repository.")
    return found


def migrate(connection: Connection) -> None:
    if int(settings(connection).get("schema", 0)) == len(MIGRATIONS):
        return
    lock(connection, "schema")
    connection.execute(
        "CREATE TABLE IF NOT EXISTS zero_settings (name text PRIMARY KEY, value text NOT NULL)"
    )
    connection.execute("INSERT INTO zero_settings VALUES ('schema', '0') ON CONFLICT DO NOTHING")
    for step in MIGRATIONS[int(settings(connection)["schema"]) :]:
        connection.execute(step)
    connection.execute(
        "UPDATE zero_settings SET value = %s WHERE name = 'schema'", [len(MIGRATIONS)]
    )


def prepare_vectors(connection: Connection, model: str, dimensions: int) -> str | None:
    """Why this model's vectors cannot be stored, if they cannot. The first model is the team's."""
    if "model" not in settings(connection):
        lock(connection, "schema")
    if known := settings(connection).get("model"):
        return None if known == model else f"the team index uses the model {known}"
    try:
        with connection.transaction():
            connection.execute(_EMBEDDINGS.format(dimensions=dimensions))
    except (psycopg.NotSupportedError, psycopg.ProgrammingError, psycopg.errors.UndefinedFile):
        return "the server has no pgvector, or this role may not `CREATE EXTENSION vector`"
    connection.execute("INSERT INTO zero_settings VALUES ('model', %s)", [model])
    return None


def lock(connection: Connection, name: str) -> None:
    """Held until the transaction ends."""
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"zero-memory {name}"]
    )
