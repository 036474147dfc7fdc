-- +goose Up
-- +goose StatementBegin

CREATE TABLE reprise_kit.inbox_messages (
    consumer    text NOT NULL,
    message_id  text NOT NULL,
    result      jsonb,
    repeats     bigint NOT NULL DEFAULT 0,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (message_id, consumer)
);

CREATE TYPE reprise_kit.receipt AS (first_delivery boolean, result jsonb);

-- A second delivery waits here for the first one's transaction, and takes its place if it rolls back.
CREATE FUNCTION reprise_kit.inbox(consumer text, message_id text, result jsonb DEFAULT NULL)
RETURNS reprise_kit.receipt LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    answer reprise_kit.receipt;
BEGIN
    IF (octet_length(consumer) BETWEEN 1 AND 1000 AND octet_length(message_id) BETWEEN 1 AND 1000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'reprise_kit.inbox needs a consumer and a message_id, of 1 to 1000 bytes each';
    END IF;
    INSERT INTO reprise_kit.inbox_messages AS m (consumer, message_id, result) VALUES (consumer, message_id, result)
    ON CONFLICT ON CONSTRAINT inbox_messages_pkey DO UPDATE SET repeats = m.repeats + 1
    RETURNING m.repeats = 0, m.result INTO answer;
    RETURN answer;
END $$;

-- For a result that is known only once the effect is made. The first result stays.
CREATE FUNCTION reprise_kit.inbox_result(consumer text, message_id text, result jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    kept jsonb;
BEGIN
    UPDATE reprise_kit.inbox_messages m SET result = coalesce(m.result, result)
    WHERE m.message_id = message_id AND m.consumer = consumer RETURNING m.result INTO kept;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'RK001' USING MESSAGE = format('message %L is not in the inbox of %L', message_id, consumer),
            HINT = 'Call reprise_kit.inbox first, in the same transaction.';
    END IF;
    RETURN kept;
END $$;

CREATE TABLE reprise_kit.aggregates (
    aggregate  text PRIMARY KEY,
    sequence   bigint NOT NULL,
    state      text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE reprise_kit.history (
    aggregate   text NOT NULL,
    sequence    bigint NOT NULL,
    state       text NOT NULL,
    event       jsonb,
    applied     boolean NOT NULL,
    received_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (aggregate, sequence, state)
);

CREATE TYPE reprise_kit.progress AS (applied boolean, sequence bigint, state text);

CREATE FUNCTION reprise_kit.advance(aggregate text, sequence bigint, state text DEFAULT '', event jsonb DEFAULT NULL)
RETURNS reprise_kit.progress LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    answer reprise_kit.progress;
BEGIN
    IF (octet_length(aggregate) BETWEEN 1 AND 1000 AND sequence IS NOT NULL AND octet_length(state) <= 1000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'reprise_kit.advance needs an aggregate of 1 to 1000 bytes, a sequence, and a state of at most 1000 bytes';
    END IF;
    -- The row stays locked until the caller commits, whether or not it changes.
    INSERT INTO reprise_kit.aggregates AS a (aggregate, sequence, state) VALUES (aggregate, sequence, state)
    ON CONFLICT ON CONSTRAINT aggregates_pkey DO UPDATE
    SET sequence = excluded.sequence, state = excluded.state, updated_at = now() WHERE a.sequence < excluded.sequence;
    answer.applied := FOUND;

    INSERT INTO reprise_kit.history (aggregate, sequence, state, event, applied)
    VALUES (aggregate, sequence, state, event, answer.applied) ON CONFLICT DO NOTHING;

    SELECT a.sequence, a.state INTO answer.sequence, answer.state FROM reprise_kit.aggregates a WHERE a.aggregate = aggregate;
    RETURN answer;
END $$;

-- +goose StatementEnd
