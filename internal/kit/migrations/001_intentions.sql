-- +goose Up
-- +goose StatementBegin

-- The application writes here through reserve and finish. reprise writes "state" and "external_id"
-- directly and leaves "holder" alone, so that a slow holder can still report what it did.
CREATE TABLE reprise_kit.intentions (
    scope          text NOT NULL,
    key            text NOT NULL,
    fingerprint    text NOT NULL,
    state          text NOT NULL,
    holder         text NOT NULL,
    flow           text,
    reference      text NOT NULL,
    account        text,
    amount_minor   bigint,
    currency       text,
    command        text,
    correlation_id text,
    traceparent    text,
    aggregate      text,
    sequence       bigint,
    result         jsonb,
    object_ref     text,
    external_id    text,
    error          text,
    tries          bigint NOT NULL DEFAULT 1,
    repeats        bigint NOT NULL DEFAULT 0,
    repeated_at    timestamptz,
    conflicts      bigint NOT NULL DEFAULT 0,
    held_back      bigint NOT NULL DEFAULT 0,
    created_at     timestamptz NOT NULL DEFAULT now(),
    updated_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, scope)
);

-- One index finds the unresolved intentions, and allows only one of them in an aggregate.
-- Its condition is the one with which reprise reads any table, or the planner would not match it.
CREATE UNIQUE INDEX intentions_one_unresolved_per_aggregate ON reprise_kit.intentions (aggregate)
    WHERE state IS NULL OR state NOT IN ('succeeded', 'failed_final');
CREATE INDEX intentions_succeeded ON reprise_kit.intentions (aggregate) WHERE aggregate IS NOT NULL AND state = 'succeeded';
CREATE INDEX intentions_reference ON reprise_kit.intentions (reference);
CREATE INDEX intentions_external_id ON reprise_kit.intentions (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX intentions_correlation_id ON reprise_kit.intentions (correlation_id) WHERE correlation_id IS NOT NULL;

CREATE TYPE reprise_kit.reservation AS (
    outcome     text,
    holder      text,
    result      jsonb,
    object_ref  text,
    external_id text,
    blocked_by  text
);

CREATE FUNCTION reprise_kit.reserve(
    scope text, key text, fingerprint text,
    flow text DEFAULT NULL, reference text DEFAULT NULL, amount_minor bigint DEFAULT NULL,
    currency text DEFAULT NULL, command text DEFAULT NULL, correlation_id text DEFAULT NULL,
    aggregate text DEFAULT NULL, sequence bigint DEFAULT NULL, account text DEFAULT NULL,
    traceparent text DEFAULT NULL
) RETURNS reprise_kit.reservation LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    answer reprise_kit.reservation;
    stored record;
BEGIN
    IF (octet_length(scope) <= 1000 AND octet_length(key) BETWEEN 1 AND 1000 AND octet_length(fingerprint) <= 1000)
            IS NOT TRUE
        OR greatest(octet_length(flow), octet_length(reference), octet_length(correlation_id), octet_length(aggregate),
            octet_length(account), octet_length(currency), octet_length(traceparent)) > 1000
        OR octet_length(command) > 16777216
    THEN
        RAISE invalid_parameter_value USING MESSAGE = 'reprise_kit.reserve needs a scope, a key that is not empty '
            'and a fingerprint, and takes at most 1000 bytes in each argument (16 MiB in command)';
    END IF;

    -- The loop turns again only if the row in the way was resolved or purged between two statements.
    FOR turn IN 1..100 LOOP
        INSERT INTO reprise_kit.intentions AS i (scope, key, fingerprint, state, holder, flow, reference, account,
            amount_minor, currency, command, correlation_id, traceparent, aggregate, sequence)
        VALUES (scope, key, fingerprint, 'in_progress', gen_random_uuid(), nullif(flow, ''),
            coalesce(nullif(reference, ''), key), nullif(account, ''), amount_minor, upper(currency), command,
            nullif(correlation_id, ''), nullif(traceparent, ''), nullif(aggregate, ''), sequence)
        ON CONFLICT DO NOTHING
        RETURNING 'acquired', i.holder INTO answer.outcome, answer.holder;
        IF FOUND THEN
            RETURN answer;
        END IF;

        SELECT i.state, i.result, i.object_ref, i.external_id,
            i.fingerprint <> fingerprint OR i.flow <> nullif(flow, '') OR i.reference <> nullif(reference, '')
                OR i.account <> nullif(account, '') OR i.amount_minor <> amount_minor OR i.currency <> upper(currency)
                OR i.aggregate <> nullif(aggregate, '') OR i.sequence <> sequence AS differs
        INTO stored FROM reprise_kit.intentions i WHERE i.key = key AND i.scope = scope FOR NO KEY UPDATE;
        EXIT WHEN FOUND;

        -- A blocked call stores nothing: a replay must never start what its caller was told had not started.
        UPDATE reprise_kit.intentions i SET held_back = i.held_back + 1
        WHERE i.aggregate = aggregate AND i.state NOT IN ('succeeded', 'failed_final') AND (i.key, i.scope) <> (key, scope)
        RETURNING 'in_progress', i.key INTO answer.outcome, answer.blocked_by;
        IF FOUND THEN
            RETURN answer;
        ELSIF turn = 100 THEN
            RAISE unique_violation USING MESSAGE = format('key %L can be neither stored nor found', key),
                HINT = 'Look for a unique index or a row policy that was added to reprise_kit.intentions.';
        END IF;
    END LOOP;

    -- Counting leaves updated_at alone: it dates the last try, and a repeat is not one.
    IF stored.differs THEN
        UPDATE reprise_kit.intentions i SET conflicts = i.conflicts + 1 WHERE i.key = key AND i.scope = scope;
        answer.outcome := 'conflict';
    ELSIF stored.state = 'failed_retryable' THEN
        UPDATE reprise_kit.intentions i
        SET state = 'in_progress', holder = gen_random_uuid(), result = NULL, tries = i.tries + 1,
            updated_at = clock_timestamp()
        WHERE i.key = key AND i.scope = scope
        RETURNING 'acquired', i.holder INTO answer.outcome, answer.holder;
    ELSE
        UPDATE reprise_kit.intentions i SET repeats = i.repeats + 1, repeated_at = clock_timestamp()
        WHERE i.key = key AND i.scope = scope;
        answer := (stored.state, NULL, stored.result, stored.object_ref, stored.external_id, NULL);
    END IF;
    RETURN answer;
END $$;

-- A refusal is an error, so that what the caller wrote in the same transaction is undone with it.
CREATE FUNCTION reprise_kit.finish(
    scope text, key text, holder text, state text,
    result jsonb DEFAULT NULL, object_ref text DEFAULT NULL, external_id text DEFAULT NULL, error text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    stored record;
BEGIN
    IF (state IN ('succeeded', 'failed_retryable', 'failed_final', 'unknown')) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'reprise_kit.finish takes the state succeeded, failed_retryable, failed_final or unknown';
    END IF;
    IF greatest(octet_length(object_ref), octet_length(external_id)) > 1000 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'reprise_kit.finish takes at most 1000 bytes in object_ref and external_id';
    END IF;
    external_id := nullif(external_id, '');

    SELECT i.state, i.holder, i.external_id INTO stored
    FROM reprise_kit.intentions i WHERE i.key = key AND i.scope = scope FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'RK001' USING MESSAGE = format('key %L is not reserved in scope %L', key, scope),
            HINT = 'Commit reprise_kit.reserve first.';
    ELSIF stored.holder IS DISTINCT FROM holder THEN
        RAISE SQLSTATE 'RK002' USING MESSAGE = format('key %L has another holder', key),
            HINT = 'Pass the holder that reserve returned. If you did, you were replaced: roll back, and check for a second effect.';
    END IF;

    -- Until someone else acquires a key that was released, news of its effect is still taken: it
    -- prevents the second one. Only evidence, through reprise, releases an unknown key.
    IF stored.state IN ('succeeded', 'failed_final') AND state <> stored.state
        OR stored.state = 'unknown' AND state = 'failed_retryable'
    THEN
        RAISE SQLSTATE 'RK003' USING MESSAGE = format('key %L cannot go from %s to %s', key, stored.state, state),
            HINT = 'Answer with the stored state. "reprise reconcile" settles an unknown one.';
    ELSIF stored.state = 'succeeded' AND stored.external_id <> external_id THEN
        RAISE SQLSTATE 'RK004' USING
            MESSAGE = format('key %L already succeeded as %L, not as %L', key, stored.external_id, external_id),
            HINT = 'This may be a second effect: run "reprise show" with the key.';
    END IF;

    IF state = stored.state AND state IN ('succeeded', 'failed_final') THEN
        -- A repeated call, or one that reprise was ahead of, only adds what is missing.
        UPDATE reprise_kit.intentions i
        SET result = coalesce(i.result, result), object_ref = coalesce(i.object_ref, object_ref),
            external_id = coalesce(i.external_id, external_id), updated_at = clock_timestamp()
        WHERE i.key = key AND i.scope = scope;
    ELSE
        UPDATE reprise_kit.intentions i
        SET state = state, result = result,
            object_ref = coalesce(object_ref, i.object_ref), external_id = coalesce(external_id, i.external_id),
            error = coalesce(left(error, 2000), i.error), updated_at = clock_timestamp()
        WHERE i.key = key AND i.scope = scope;
    END IF;
    RETURN state;
END $$;

-- +goose StatementEnd
