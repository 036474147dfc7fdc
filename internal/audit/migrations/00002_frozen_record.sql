-- +goose Up

-- Adding a trigger locks its table, and "halt" writes to these. A stalled upgrade must not hold it up for long.
SET LOCAL lock_timeout = '3s';
SET LOCAL idle_in_transaction_session_timeout = '10s';

-- Operators may update runs and attempts, because they open and settle them. These triggers refuse every other update.
-- "reprise audit verify" finds what was changed behind their back.

-- +goose StatementBegin
CREATE FUNCTION reprise.refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'row % of reprise.% is part of the record: this UPDATE is refused', OLD.id, TG_TABLE_NAME;
END $$;
-- +goose StatementEnd

-- A run is finished once. Nothing else in it changes.
CREATE TRIGGER frozen AFTER UPDATE ON reprise.runs FOR EACH ROW WHEN (
    OLD.finished_at IS NOT NULL
    OR (OLD.id, OLD.command, OLD.author, OLD.role, OLD.host, OLD.reason, OLD.started_at)
        IS DISTINCT FROM (NEW.id, NEW.command, NEW.author, NEW.role, NEW.host, NEW.reason, NEW.started_at)
) EXECUTE FUNCTION reprise.refuse_rewrite();

CREATE TRIGGER own_role AFTER INSERT ON reprise.runs REFERENCING NEW TABLE AS added EXECUTE FUNCTION reprise.require_own_role();

-- An attempt keeps its dossier, and the mark of its send. Once it is settled, it can only stop being unfinished.
CREATE TRIGGER frozen AFTER UPDATE ON reprise.attempts FOR EACH ROW WHEN (
    (OLD.id, OLD.run, OLD.flow, OLD.scope, OLD.key, OLD.row_name, OLD.reference, OLD.correlation_id, OLD.action, OLD.claimed_at)
        IS DISTINCT FROM
    (NEW.id, NEW.run, NEW.flow, NEW.scope, NEW.key, NEW.row_name, NEW.reference, NEW.correlation_id, NEW.action, NEW.claimed_at)
    OR (OLD.sent_at IS NOT NULL AND NEW.sent_at IS NULL)
    OR (OLD.outcome IS NOT NULL AND (
        (NEW.unfinished AND NOT OLD.unfinished)
        OR (OLD.holder, OLD.external_id, OLD.intent, OLD.sent_at, OLD.outcome, OLD.result, OLD.settled_at)
            IS DISTINCT FROM (NEW.holder, NEW.external_id, NEW.intent, NEW.sent_at, NEW.outcome, NEW.result, NEW.settled_at)))
) EXECUTE FUNCTION reprise.refuse_rewrite();

-- A key whose rows are gone still shares its reference.
CREATE INDEX attempts_by_reference ON reprise.attempts (reference);

-- Every look lists the dossiers that a person has closed lately.
CREATE INDEX attempts_decisions ON reprise.attempts (flow, settled_at) WHERE action = 'decide';

-- How each flow's latest scheduled sweep ended.
ALTER TABLE reprise.passes ADD swept_at timestamptz, ADD sweep_findings integer NOT NULL DEFAULT 0,
    ADD sweep_error text NOT NULL DEFAULT '';
