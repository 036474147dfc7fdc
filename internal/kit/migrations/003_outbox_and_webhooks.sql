-- +goose Up
-- +goose StatementBegin

-- Everything that the relay delivers: published events, whose source is '', and stored webhooks.
CREATE TABLE reprise_kit.outbox (
    position         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id               text NOT NULL,
    source           text NOT NULL DEFAULT '',
    topic            text NOT NULL,
    aggregate        text,
    sequence         bigint,
    payload          jsonb,
    correlation_id   text,
    traceparent      text,
    state            text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed', 'abandoned')),
    -- NULL while a pending event waits for an earlier one of its aggregate.
    due_at           timestamptz DEFAULT now(),
    attempts         integer NOT NULL DEFAULT 0,
    first_attempt_at timestamptz,
    error            text,
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now(),
    UNIQUE (id, source)
);

CREATE INDEX outbox_due ON reprise_kit.outbox (source, topic, due_at, position) WHERE state = 'pending' AND due_at IS NOT NULL;
CREATE INDEX outbox_unresolved ON reprise_kit.outbox (aggregate, source, sequence)
    WHERE state IS NULL OR state NOT IN ('delivered', 'abandoned');
CREATE INDEX outbox_delivered ON reprise_kit.outbox (aggregate) WHERE aggregate IS NOT NULL AND state = 'delivered';
CREATE INDEX outbox_correlation_id ON reprise_kit.outbox (correlation_id) WHERE correlation_id IS NOT NULL;

CREATE TABLE reprise_kit.outbox_sequences (
    aggregate text NOT NULL,
    source    text NOT NULL,
    sequence  bigint NOT NULL,
    PRIMARY KEY (aggregate, source)
);

-- The counter stays locked until the caller commits, so an aggregate's events appear in the order of their numbers.
CREATE FUNCTION reprise_kit.next_sequence(aggregate text, source text) RETURNS bigint STRICT LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    given bigint;
BEGIN
    INSERT INTO reprise_kit.outbox_sequences AS s VALUES (aggregate, source, 1)
    ON CONFLICT ON CONSTRAINT outbox_sequences_pkey DO UPDATE SET sequence = s.sequence + 1
    RETURNING s.sequence INTO given;
    RETURN given;
END $$;

CREATE FUNCTION reprise_kit.publish(
    topic text, payload jsonb,
    aggregate text DEFAULT NULL, id text DEFAULT NULL, correlation_id text DEFAULT NULL, traceparent text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    id := coalesce(nullif(id, ''), 'evt_' || replace(gen_random_uuid()::text, '-', ''));
    aggregate := nullif(aggregate, '');
    IF (octet_length(topic) BETWEEN 1 AND 255 AND octet_length(id) <= 255 AND topic || id !~ '[^!-~]') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'reprise_kit.publish needs a topic; topic and id travel in '
            'HTTP headers, so each is 1 to 255 ASCII characters with no space';
    END IF;
    IF payload IS NULL OR octet_length(payload::text) > 16777216
        OR greatest(octet_length(aggregate), octet_length(correlation_id), octet_length(traceparent)) > 1000
    THEN
        RAISE invalid_parameter_value USING MESSAGE = 'reprise_kit.publish needs a payload of at most 16 MiB, '
            'and takes at most 1000 bytes in aggregate, correlation_id and traceparent';
    END IF;

    INSERT INTO reprise_kit.outbox (id, topic, aggregate, sequence, payload, correlation_id, traceparent)
    VALUES (id, topic, aggregate, reprise_kit.next_sequence(aggregate, ''), payload,
        nullif(correlation_id, ''), nullif(traceparent, ''))
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM FROM reprise_kit.outbox o WHERE o.id = id AND o.source = ''
            AND (o.topic <> topic OR o.payload <> payload OR o.aggregate IS DISTINCT FROM aggregate);
        IF FOUND THEN
            RAISE SQLSTATE 'RK005' USING MESSAGE = format('event %L was already published with other content', id),
                HINT = 'Give each event an id of its own, or leave id out.';
        END IF;
    END IF;
    RETURN id;
END $$;

CREATE TABLE reprise_kit.webhooks (
    -- "source:event id", under which the relay delivers it.
    id              text PRIMARY KEY,
    source          text NOT NULL,
    event_id        text NOT NULL,
    -- NULL once purged. The row then still recognises a duplicate.
    body            bytea,
    body_hash       text NOT NULL,
    -- The hash of the body without the fields that a sender changes between tries.
    content_hash    text NOT NULL,
    content_type    text NOT NULL,
    fields          jsonb NOT NULL,
    mapping_version text NOT NULL,
    flow            text,
    key             text,
    reference       text,
    external_id     text,
    -- What came of the look-up that it prompted. NULL until then, and when there is no flow.
    decision        text,
    decided_at      timestamptz,
    repeats         bigint NOT NULL DEFAULT 0,
    conflicts       bigint NOT NULL DEFAULT 0,
    conflict_at     timestamptz,
    received_at     timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX webhooks_undecided ON reprise_kit.webhooks (flow, received_at) WHERE flow IS NOT NULL AND decided_at IS NULL;
CREATE INDEX webhooks_key ON reprise_kit.webhooks (key) WHERE key IS NOT NULL;
CREATE INDEX webhooks_reference ON reprise_kit.webhooks (reference) WHERE reference IS NOT NULL;
CREATE INDEX webhooks_external_id ON reprise_kit.webhooks (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX webhooks_conflict_at ON reprise_kit.webhooks (conflict_at) WHERE conflict_at IS NOT NULL;

-- +goose StatementEnd
