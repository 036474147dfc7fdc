-- +goose Up

-- One invocation that changes something. It lives while its session holds an advisory lock on its id.
CREATE TABLE reprise.runs (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    command     text NOT NULL,
    author      text NOT NULL,
    role        text NOT NULL DEFAULT session_user,
    host        text NOT NULL,
    reason      text NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    report      jsonb
);

-- One dossier's part in a run. It is open until it has an outcome.
CREATE TABLE reprise.attempts (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run            integer NOT NULL,
    holder         integer NOT NULL, -- the run that may act on it: its own, or the one that recovers it
    flow           text NOT NULL,
    scope          text NOT NULL,
    key            text NOT NULL,
    row_name       text NOT NULL,    -- for a dossier that has no key
    reference      text NOT NULL,
    correlation_id text NOT NULL,
    external_id    text NOT NULL DEFAULT '',
    action         text NOT NULL,
    intent         jsonb NOT NULL,
    claimed_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    sent_at        timestamptz,      -- set before a send, so it means "may have been sent"
    outcome        text,
    result         jsonb,
    settled_at     timestamptz,
    unfinished     boolean NOT NULL DEFAULT false -- a try that did not succeed, with no later convergence
);
CREATE UNIQUE INDEX attempts_one_open_per_dossier ON reprise.attempts (flow, scope, key, row_name) WHERE outcome IS NULL;
CREATE INDEX attempts_by_key ON reprise.attempts (key, flow);
CREATE INDEX attempts_by_run ON reprise.attempts (run);
CREATE INDEX attempts_unfinished ON reprise.attempts (flow, key) WHERE unfinished;

-- hash = sha256(previous hash in hex, then the entry's text). The other columns repeat the entry, for searches.
CREATE TABLE reprise.journal (
    seq   bigint PRIMARY KEY,
    at    timestamptz NOT NULL,
    run   integer NOT NULL,
    role  text NOT NULL,
    event text NOT NULL,
    flow  text NOT NULL,
    key   text NOT NULL,
    entry text NOT NULL,
    hash  text NOT NULL
);
CREATE INDEX journal_by_key ON reprise.journal (key);
CREATE INDEX journal_by_run ON reprise.journal (run);

-- The original bytes of messages, named by their SHA-256, so that a purge leaves the chain whole.
CREATE TABLE reprise.archive (
    hash        text PRIMARY KEY,
    bytes       bytea NOT NULL,
    archived_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The latest row says whether sending is halted.
CREATE TABLE reprise.halts (
    run    integer PRIMARY KEY,
    halted boolean NOT NULL
);

CREATE TABLE reprise.approvals (
    plan text NOT NULL, -- the plan's digest
    role text NOT NULL DEFAULT session_user,
    run  integer NOT NULL,
    PRIMARY KEY (plan, run)
);

-- The next four tables are the working state of unattended runs. They are no part of the record.

-- Each flow's latest scheduled pass. A whole "reconcile" by hand or from cron also sets completed_at.
CREATE TABLE reprise.passes (
    flow         text PRIMARY KEY,
    ended_at     timestamptz,
    error        text NOT NULL DEFAULT '',
    completed_at timestamptz
);

-- What the provider last told "serve" of a dossier that stays open, and when to ask again. No change relies on it.
CREATE TABLE reprise.look_ups (
    flow     text NOT NULL,
    scope    text NOT NULL,
    key      text NOT NULL,
    row_name text NOT NULL,
    look_up  json NOT NULL,
    PRIMARY KEY (flow, key, scope, row_name)
);

-- When a provider may get its next request, from any replica.
CREATE UNLOGGED TABLE reprise.rates (
    provider text PRIMARY KEY,
    next_at  timestamptz NOT NULL
);

-- What the alerts' webhook was last told.
CREATE TABLE reprise.alerts (
    name       text NOT NULL,
    subject    text NOT NULL,
    firing     boolean NOT NULL DEFAULT false,
    changed_at timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (name, subject)
);

-- +goose StatementBegin
CREATE FUNCTION reprise.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'archive' AND TG_OP = 'DELETE' AND current_setting('reprise.purging', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'reprise.% is append-only: % is refused', TG_TABLE_NAME, TG_OP;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION reprise.require_own_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added WHERE role <> session_user) THEN
        RAISE EXCEPTION 'a row of reprise.% must name the role that writes it', TG_TABLE_NAME;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON reprise.journal EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON reprise.archive EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON reprise.halts EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON reprise.approvals EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.runs EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.attempts EXECUTE FUNCTION reprise.refuse_change();
CREATE TRIGGER own_role AFTER INSERT ON reprise.journal REFERENCING NEW TABLE AS added EXECUTE FUNCTION reprise.require_own_role();
CREATE TRIGGER own_role AFTER INSERT ON reprise.approvals REFERENCING NEW TABLE AS added EXECUTE FUNCTION reprise.require_own_role();

-- lz4 compresses stack traces several times faster than the default, where the server has it.
-- +goose StatementBegin
DO $$
BEGIN
    EXECUTE 'ALTER TABLE reprise.archive ALTER COLUMN bytes SET COMPRESSION lz4';
EXCEPTION WHEN feature_not_supported OR syntax_error THEN
    NULL;
END $$;
-- +goose StatementEnd
