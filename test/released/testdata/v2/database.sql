SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA reprise;


CREATE SCHEMA reprise_kit;


CREATE TYPE reprise_kit.progress AS (
	applied boolean,
	sequence bigint,
	state text
);


CREATE TYPE reprise_kit.receipt AS (
	first_delivery boolean,
	result jsonb
);


CREATE TYPE reprise_kit.reservation AS (
	outcome text,
	holder text,
	result jsonb,
	object_ref text,
	external_id text,
	blocked_by text
);


CREATE FUNCTION reprise.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'archive' AND TG_OP = 'DELETE' AND current_setting('reprise.purging', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'reprise.% is append-only: % is refused', TG_TABLE_NAME, TG_OP;
END $$;


CREATE FUNCTION reprise.refuse_rewrite() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'row % of reprise.% is part of the record: this UPDATE is refused', OLD.id, TG_TABLE_NAME;
END $$;


CREATE FUNCTION reprise.require_own_role() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM added WHERE role <> session_user) THEN
        RAISE EXCEPTION 'a row of reprise.% must name the role that writes it', TG_TABLE_NAME;
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION reprise_kit.advance(aggregate text, sequence bigint, state text DEFAULT ''::text, event jsonb DEFAULT NULL::jsonb) RETURNS reprise_kit.progress
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION reprise_kit.finish(scope text, key text, holder text, state text, result jsonb DEFAULT NULL::jsonb, object_ref text DEFAULT NULL::text, external_id text DEFAULT NULL::text, error text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION reprise_kit.inbox(consumer text, message_id text, result jsonb DEFAULT NULL::jsonb) RETURNS reprise_kit.receipt
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION reprise_kit.inbox_result(consumer text, message_id text, result jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION reprise_kit.next_sequence(aggregate text, source text) RETURNS bigint
    LANGUAGE plpgsql STRICT
    AS $$
#variable_conflict use_variable
DECLARE
    given bigint;
BEGIN
    INSERT INTO reprise_kit.outbox_sequences AS s VALUES (aggregate, source, 1)
    ON CONFLICT ON CONSTRAINT outbox_sequences_pkey DO UPDATE SET sequence = s.sequence + 1
    RETURNING s.sequence INTO given;
    RETURN given;
END $$;


CREATE FUNCTION reprise_kit.publish(topic text, payload jsonb, aggregate text DEFAULT NULL::text, id text DEFAULT NULL::text, correlation_id text DEFAULT NULL::text, traceparent text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION reprise_kit.reserve(scope text, key text, fingerprint text, flow text DEFAULT NULL::text, reference text DEFAULT NULL::text, amount_minor bigint DEFAULT NULL::bigint, currency text DEFAULT NULL::text, command text DEFAULT NULL::text, correlation_id text DEFAULT NULL::text, aggregate text DEFAULT NULL::text, sequence bigint DEFAULT NULL::bigint, account text DEFAULT NULL::text, traceparent text DEFAULT NULL::text) RETURNS reprise_kit.reservation
    LANGUAGE plpgsql
    AS $$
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


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.idempotency_keys (
    idempotency_key character varying(100) NOT NULL,
    status character varying(30) NOT NULL,
    order_ref character varying(100) NOT NULL,
    amount_cents bigint NOT NULL,
    currency character varying(3) NOT NULL,
    psp_id character varying(100),
    command text NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    payment_id character varying(100),
    billing_email character varying(200)
);


CREATE TABLE public.messenger_messages (
    id bigint NOT NULL,
    body text NOT NULL,
    headers text NOT NULL,
    queue_name character varying(190) NOT NULL,
    created_at timestamp(0) without time zone NOT NULL,
    available_at timestamp(0) without time zone NOT NULL,
    delivered_at timestamp(0) without time zone
);


CREATE SEQUENCE public.messenger_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.messenger_messages_id_seq OWNED BY public.messenger_messages.id;


CREATE TABLE public.orders (
    ref character varying(100) NOT NULL,
    amount_cents bigint NOT NULL,
    paid boolean DEFAULT false NOT NULL,
    payment_id character varying(100)
);


CREATE TABLE public.receipts (
    order_ref character varying(100) NOT NULL
);


CREATE TABLE reprise.alerts (
    name text NOT NULL,
    subject text NOT NULL,
    firing boolean DEFAULT false NOT NULL,
    changed_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);


CREATE TABLE reprise.approvals (
    plan text NOT NULL,
    role text DEFAULT SESSION_USER NOT NULL,
    run integer NOT NULL
);


CREATE TABLE reprise.archive (
    hash text NOT NULL,
    bytes bytea NOT NULL,
    archived_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE reprise.attempts (
    id bigint NOT NULL,
    run integer NOT NULL,
    holder integer NOT NULL,
    flow text NOT NULL,
    scope text NOT NULL,
    key text NOT NULL,
    row_name text NOT NULL,
    reference text NOT NULL,
    correlation_id text NOT NULL,
    external_id text DEFAULT ''::text NOT NULL,
    action text NOT NULL,
    intent jsonb NOT NULL,
    claimed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    sent_at timestamp with time zone,
    outcome text,
    result jsonb,
    settled_at timestamp with time zone,
    unfinished boolean DEFAULT false NOT NULL
);


ALTER TABLE reprise.attempts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME reprise.attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise.collected (
    id bigint NOT NULL,
    source text NOT NULL,
    collected_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    properties bytea NOT NULL,
    body bytea NOT NULL,
    owed_by bigint
);


ALTER TABLE reprise.collected ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME reprise.collected_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise.collections (
    id bigint NOT NULL,
    source text NOT NULL,
    run integer NOT NULL
);


ALTER TABLE reprise.collections ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME reprise.collections_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise.halts (
    run integer NOT NULL,
    halted boolean NOT NULL
);


CREATE TABLE reprise.journal (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    run integer NOT NULL,
    role text NOT NULL,
    event text NOT NULL,
    flow text NOT NULL,
    key text NOT NULL,
    entry text NOT NULL,
    hash text NOT NULL
);


CREATE TABLE reprise.look_ups (
    flow text NOT NULL,
    scope text NOT NULL,
    key text NOT NULL,
    row_name text NOT NULL,
    look_up json NOT NULL
);


CREATE TABLE reprise.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


ALTER TABLE reprise.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME reprise.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise.passes (
    flow text NOT NULL,
    ended_at timestamp with time zone,
    error text DEFAULT ''::text NOT NULL,
    completed_at timestamp with time zone,
    swept_at timestamp with time zone,
    sweep_findings integer DEFAULT 0 NOT NULL,
    sweep_error text DEFAULT ''::text NOT NULL
);


CREATE UNLOGGED TABLE reprise.rates (
    provider text NOT NULL,
    next_at timestamp with time zone NOT NULL
);


CREATE TABLE reprise.runs (
    id integer NOT NULL,
    command text NOT NULL,
    author text NOT NULL,
    role text DEFAULT SESSION_USER NOT NULL,
    host text NOT NULL,
    reason text NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    finished_at timestamp with time zone,
    report jsonb
);


ALTER TABLE reprise.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME reprise.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise_kit.aggregates (
    aggregate text NOT NULL,
    sequence bigint NOT NULL,
    state text NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE reprise_kit.history (
    aggregate text NOT NULL,
    sequence bigint NOT NULL,
    state text NOT NULL,
    event jsonb,
    applied boolean NOT NULL,
    received_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


CREATE TABLE reprise_kit.inbox_messages (
    consumer text NOT NULL,
    message_id text NOT NULL,
    result jsonb,
    repeats bigint DEFAULT 0 NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE reprise_kit.intentions (
    scope text NOT NULL,
    key text NOT NULL,
    fingerprint text NOT NULL,
    state text NOT NULL,
    holder text NOT NULL,
    flow text,
    reference text NOT NULL,
    account text,
    amount_minor bigint,
    currency text,
    command text,
    correlation_id text,
    traceparent text,
    aggregate text,
    sequence bigint,
    result jsonb,
    object_ref text,
    external_id text,
    error text,
    tries bigint DEFAULT 1 NOT NULL,
    repeats bigint DEFAULT 0 NOT NULL,
    repeated_at timestamp with time zone,
    conflicts bigint DEFAULT 0 NOT NULL,
    held_back bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE reprise_kit.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


ALTER TABLE reprise_kit.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME reprise_kit.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise_kit.outbox (
    "position" bigint NOT NULL,
    id text NOT NULL,
    source text DEFAULT ''::text NOT NULL,
    topic text NOT NULL,
    aggregate text,
    sequence bigint,
    payload jsonb,
    correlation_id text,
    traceparent text,
    state text DEFAULT 'pending'::text NOT NULL,
    due_at timestamp with time zone DEFAULT now(),
    attempts integer DEFAULT 0 NOT NULL,
    first_attempt_at timestamp with time zone,
    error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT outbox_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text, 'abandoned'::text])))
);


ALTER TABLE reprise_kit.outbox ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME reprise_kit.outbox_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE reprise_kit.outbox_sequences (
    aggregate text NOT NULL,
    source text NOT NULL,
    sequence bigint NOT NULL
);


CREATE TABLE reprise_kit.webhooks (
    id text NOT NULL,
    source text NOT NULL,
    event_id text NOT NULL,
    body bytea,
    body_hash text NOT NULL,
    content_hash text NOT NULL,
    content_type text NOT NULL,
    fields jsonb NOT NULL,
    mapping_version text NOT NULL,
    flow text,
    key text,
    reference text,
    external_id text,
    decision text,
    decided_at timestamp with time zone,
    repeats bigint DEFAULT 0 NOT NULL,
    conflicts bigint DEFAULT 0 NOT NULL,
    conflict_at timestamp with time zone,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE ONLY public.messenger_messages ALTER COLUMN id SET DEFAULT nextval('public.messenger_messages_id_seq'::regclass);


INSERT INTO public.idempotency_keys VALUES ('pay-5', 'unknown', 'CMD-5', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-5","orderRef":"CMD-5","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:16.342692', '2026-12-28 13:53:16.342692', NULL, 'customer5@example.com');
INSERT INTO public.idempotency_keys VALUES ('pay-6', 'unknown', 'CMD-6', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-6","orderRef":"CMD-6","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:18.343092', '2026-12-28 13:53:18.343092', NULL, 'customer6@example.com');
INSERT INTO public.idempotency_keys VALUES ('pay-1', 'succeeded', 'CMD-1', 1000, 'EUR', 'pi_sim00000002', '{"idempotencyKey":"pay-1","orderRef":"CMD-1","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:08.336154', '2026-12-28 13:53:08.336154', NULL, 'customer1@example.com');
INSERT INTO public.idempotency_keys VALUES ('pay-2', 'succeeded', 'CMD-2', 1000, 'EUR', 'pi_sim00000003', '{"idempotencyKey":"pay-2","orderRef":"CMD-2","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:10.340799', '2026-12-28 13:53:10.340799', NULL, 'customer2@example.com');
INSERT INTO public.idempotency_keys VALUES ('pay-3', 'succeeded', 'CMD-3', 1000, 'EUR', 'pi_sim00000004', '{"idempotencyKey":"pay-3","orderRef":"CMD-3","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:12.341572', '2026-12-29 19:53:15.978525', NULL, 'customer3@example.com');
INSERT INTO public.idempotency_keys VALUES ('pay-4', 'failed_final', 'CMD-4', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-4","orderRef":"CMD-4","amount":1000,"currency":"EUR"}', '2026-12-28 13:53:14.342213', '2026-12-28 13:53:14.342213', NULL, 'customer4@example.com');


INSERT INTO public.messenger_messages VALUES (5, 'O:36:\"Symfony\\Component\\Messenger\\Envelope\":2:{s:44:\"\0Symfony\\Component\\Messenger\\Envelope\0stamps\";a:5:{s:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\";a:1:{i:0;O:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\":1:{s:55:\"\0Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\0busName\";s:21:\"messenger.bus.default\";}}s:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\";a:1:{i:0;O:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\":4:{s:67:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionClass\";s:20:\"App\\PaymentException\";s:66:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionCode\";i:0;s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionMessage\";s:34:\"no reply from the payment provider\";s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0flattenException\";N;}}s:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\";a:1:{i:0;O:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\":1:{s:83:\"\0Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\0originalReceiverName\";s:5:\"async\";}}s:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\";a:1:{i:0;O:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\":1:{s:51:\"\0Symfony\\Component\\Messenger\\Stamp\\DelayStamp\0delay\";i:0;}}s:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\";a:1:{i:0;O:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\":2:{s:61:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0retryCount\";i:0;s:64:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0redeliveredAt\";O:17:\"DateTimeImmutable\":3:{s:4:\"date\";s:26:\"2026-12-28 13:53:16.342692\";s:13:\"timezone_type\";i:3;s:8:\"timezone\";s:3:\"UTC\";}}}}s:45:\"\0Symfony\\Component\\Messenger\\Envelope\0message\";O:23:\"App\\Message\\ChargeOrder\":4:{s:39:\"\0App\\Message\\ChargeOrder\0idempotencyKey\";s:5:\"pay-5\";s:33:\"\0App\\Message\\ChargeOrder\0orderRef\";s:5:\"CMD-5\";s:31:\"\0App\\Message\\ChargeOrder\0amount\";i:1000;s:33:\"\0App\\Message\\ChargeOrder\0currency\";s:3:\"EUR\";}}', '[]', 'failed', '2026-12-28 13:53:16', '2026-12-28 13:53:16', NULL);
INSERT INTO public.messenger_messages VALUES (6, 'O:36:\"Symfony\\Component\\Messenger\\Envelope\":2:{s:44:\"\0Symfony\\Component\\Messenger\\Envelope\0stamps\";a:5:{s:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\";a:1:{i:0;O:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\":1:{s:55:\"\0Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\0busName\";s:21:\"messenger.bus.default\";}}s:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\";a:1:{i:0;O:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\":4:{s:67:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionClass\";s:20:\"App\\PaymentException\";s:66:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionCode\";i:0;s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionMessage\";s:34:\"no reply from the payment provider\";s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0flattenException\";N;}}s:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\";a:1:{i:0;O:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\":1:{s:83:\"\0Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\0originalReceiverName\";s:5:\"async\";}}s:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\";a:1:{i:0;O:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\":1:{s:51:\"\0Symfony\\Component\\Messenger\\Stamp\\DelayStamp\0delay\";i:0;}}s:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\";a:1:{i:0;O:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\":2:{s:61:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0retryCount\";i:0;s:64:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0redeliveredAt\";O:17:\"DateTimeImmutable\":3:{s:4:\"date\";s:26:\"2026-12-28 13:53:18.343092\";s:13:\"timezone_type\";i:3;s:8:\"timezone\";s:3:\"UTC\";}}}}s:45:\"\0Symfony\\Component\\Messenger\\Envelope\0message\";O:23:\"App\\Message\\ChargeOrder\":4:{s:39:\"\0App\\Message\\ChargeOrder\0idempotencyKey\";s:5:\"pay-6\";s:33:\"\0App\\Message\\ChargeOrder\0orderRef\";s:5:\"CMD-6\";s:31:\"\0App\\Message\\ChargeOrder\0amount\";i:1000;s:33:\"\0App\\Message\\ChargeOrder\0currency\";s:3:\"EUR\";}}', '[]', 'failed', '2026-12-28 13:53:18', '2026-12-28 13:53:18', NULL);


INSERT INTO public.orders VALUES ('CMD-4', 1000, false, NULL);
INSERT INTO public.orders VALUES ('CMD-5', 1000, false, NULL);
INSERT INTO public.orders VALUES ('CMD-6', 1000, false, NULL);
INSERT INTO public.orders VALUES ('CMD-1', 1000, true, NULL);
INSERT INTO public.orders VALUES ('CMD-2', 1000, true, NULL);
INSERT INTO public.orders VALUES ('CMD-3', 1000, true, NULL);


INSERT INTO public.receipts VALUES ('CMD-1');
INSERT INTO public.receipts VALUES ('CMD-2');
INSERT INTO public.receipts VALUES ('CMD-3');


INSERT INTO reprise.approvals VALUES ('aa05f25bf7611b45c69fa2b65597e9025d8c1e7615cea3aa1dd669f5d3a7e0a7', 'postgres', 10);


INSERT INTO reprise.archive VALUES ('884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a314f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32382031333a35333a30382e3333363135345c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d315c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d315c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32382031333a35333a3038323032362d31322d32382031333a35333a3038', '2026-12-29 19:53:14.960333+00');
INSERT INTO reprise.archive VALUES ('99f5bd9b87fd3f62f5d1af0e7fef6ace879e23d6a61617b7f45823c97bca1bb2', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a324f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32382031333a35333a31302e3334303739395c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d325c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d325c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32382031333a35333a3130323032362d31322d32382031333a35333a3130', '2026-12-29 19:53:15.397+00');
INSERT INTO reprise.archive VALUES ('ef5cb195643bf4b64a364a43511dbe9a7388f18c68590dd1be2905c4cc736f70', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a334f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32382031333a35333a31322e3334313537325c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d335c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d335c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32382031333a35333a3132323032362d31322d32382031333a35333a3132', '2026-12-29 19:53:15.957835+00');
INSERT INTO reprise.archive VALUES ('3ee1722678e8a17bad68c962633f23a7aeac4ea72a1f14f0451cfdb89b0802e0', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a344f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32382031333a35333a31342e3334323231335c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d345c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d345c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32382031333a35333a3134323032362d31322d32382031333a35333a3134', '2026-12-29 19:53:16.164244+00');
INSERT INTO reprise.archive VALUES ('ab6bb0a0b2c93c6687ad7678776436f12f55fc4049752b12af722c1bce9e5991', '\x5b7b226e616d65223a22636f6c6c65637465645f6964222c2273697a65223a317d2c7b226e616d65223a22636f6c6c65637465645f6174222c2273697a65223a32377d2c7b226e616d65223a22736f75726365222c2273697a65223a31377d2c7b226e616d65223a2270726f70657274696573222c2273697a65223a3634337d2c7b226e616d65223a22626f6479222c2273697a65223a31352c2262696e617279223a747275657d5d0a31323032362d31322d32395431393a35333a31362e3433383838385a2532462f7061796d656e74732e646561647b2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a225a47567361585a6c636e6c666257396b5a513d3d222c2274797065223a2275696e7438222c226279746573223a2241673d3d227d2c7b226e616d65223a22614756685a47567963773d3d222c2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a226247463061573478222c2274797065223a22737472696e67222c226279746573223a225932466d36513d3d227d2c7b226e616d65223a226543316b5a57463061413d3d222c2274797065223a226172726179222c226d656d62657273223a5b7b2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a2259323931626e513d222c2274797065223a22696e743634222c226279746573223a2241414141414141414141453d227d2c7b226e616d65223a226358566c6457553d222c2274797065223a22737472696e67222c226279746573223a22634746356257567564484d3d227d5d7d5d7d5d7d2c7b226e616d65223a2263484a7062334a7064486b3d222c2274797065223a2275696e7438222c226279746573223a2241413d3d227d2c7b226e616d65223a22636d393164476c755a3139725a586b3d222c2274797065223a22737472696e67222c226279746573223a22634746356257567564484d755a4756685a413d3d227d2c7b226e616d65223a2264476c745a584e3059573177222c2274797065223a2274696d657374616d70222c226279746573223a2241414141414756543851413d227d2c7b226e616d65223a2264486c775a513d3d222c2274797065223a22737472696e67222c226279746573223a2259326868636d646c227d5d7d7b226b6579223a227061792d39227d', '2026-12-29 19:53:16.441659+00');


INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "last_try": "2026-12-28T13:53:08.336154Z", "messages": [{"id": "1", "hash": "884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8", "queue": "messenger_messages"}], "first_try": "2026-12-28T13:53:08.336154Z", "statements": true, "external_id": "pi_sim00000002"}', '2026-12-29 19:53:14.95873+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "1be142b4d7758112728f8493f94cb7ac", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message"}', '2026-12-29 19:53:14.982581+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (2, 2, 2, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'undo', '{"action": "undo", "before": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "restore": [{"id": "1", "hash": "884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8", "queue": "messenger_messages"}], "decision": {"version": 2, "decision": "rolled-back"}, "last_try": "2026-12-28T13:53:08.336154Z", "first_try": "2026-12-28T13:53:08.336154Z", "restore_to": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "statements": true}', '2026-12-29 19:53:15.171404+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "facts": {"local": "d176d5b87ebab5d7fa91bdcc09a9e376", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "record the decision rolled-back, restore unknown, run its statements, restore 1 message"}', '2026-12-29 19:53:15.198124+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (3, 3, 3, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "last_try": "2026-12-28T13:53:08.336154Z", "messages": [{"id": "1", "hash": "884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8", "queue": "messenger_messages"}], "first_try": "2026-12-28T13:53:08.336154Z", "statements": true, "external_id": "pi_sim00000002"}', '2026-12-29 19:53:15.394023+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "1be142b4d7758112728f8493f94cb7ac", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message"}', '2026-12-29 19:53:15.418961+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (4, 3, 3, 'payments', '', 'pay-2', '', 'CMD-2', '', 'pi_sim00000003', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000003", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-2", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#2"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-2"}, "last_try": "2026-12-28T13:53:10.340799Z", "messages": [{"id": "2", "hash": "99f5bd9b87fd3f62f5d1af0e7fef6ace879e23d6a61617b7f45823c97bca1bb2", "queue": "messenger_messages"}], "first_try": "2026-12-28T13:53:10.340799Z", "statements": true, "external_id": "pi_sim00000003"}', '2026-12-29 19:53:15.394115+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000003", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-2", "created_at": "2026-12-28T14:53:14Z"}], "evidence": "produced", "external_id": "pi_sim00000003", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "d6cf014ab804f7ef388d94bb4fda1dd8", "provider": "53e15b7477856665be69d39501d222fe"}, "detail": "set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message"}', '2026-12-29 19:53:15.419049+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (7, 8, 8, 'payments', '', 'pay-5', '', 'CMD-5', '', '', 'decide', '{"action": "decide", "before": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#5"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-5"}, "decision": {"reason": "the customer was told", "version": 2, "assignee": "billing", "decision": "note"}, "last_try": "2026-12-28T13:53:16.342692Z", "first_try": "2026-12-28T13:53:16.342692Z"}', '2026-12-29 19:53:16.365097+00', NULL, 'succeeded', '{"after": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#5"]}, "facts": {"local": "35bb12af8b2197db8c46a01524ac509e", "provider": ""}, "detail": "record the decision note, assign it to billing"}', '2026-12-29 19:53:16.382239+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (5, 6, 6, 'payments', '', 'pay-3', '', 'CMD-3', '', 'pi_sim00000004', 'send', '{"via": "queue", "sent": {"id": "3", "hash": "ef5cb195643bf4b64a364a43511dbe9a7388f18c68590dd1be2905c4cc736f70", "queue": "messenger_messages"}, "state": "failed_retryable", "action": "send", "before": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#3"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-3"}, "last_try": "2026-12-28T13:53:12.341572Z", "messages": [{"id": "3", "hash": "ef5cb195643bf4b64a364a43511dbe9a7388f18c68590dd1be2905c4cc736f70", "queue": "messenger_messages"}], "first_try": "2026-12-28T13:53:12.341572Z"}', '2026-12-29 19:53:15.955685+00', '2026-12-29 19:53:15.971993+00', 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000004", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-3", "created_at": "2026-12-29T19:53:15Z"}], "evidence": "produced", "external_id": "pi_sim00000004", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "ba4024484624638b4404c166e81a521d", "provider": "fde06b4c63abc780dc7acbb7893d1bf8"}, "tried": true, "detail": "The provider confirms the effect."}', '2026-12-29 19:53:15.990495+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (6, 7, 7, 'payments', '', 'pay-4', '', 'CMD-4', '', '', 'decide', '{"close": true, "state": "failed_final", "action": "decide", "before": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#4"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-4"}, "decision": {"version": 2, "decision": "abandon"}, "last_try": "2026-12-28T13:53:14.342213Z", "messages": [{"id": "4", "hash": "3ee1722678e8a17bad68c962633f23a7aeac4ea72a1f14f0451cfdb89b0802e0", "queue": "messenger_messages"}], "first_try": "2026-12-28T13:53:14.342213Z"}', '2026-12-29 19:53:16.162766+00', NULL, 'succeeded', '{"after": {"code": "final-error", "class": "to-fix", "state": "failed_final", "evidence": "absent", "stored_state": "failed_final", "failed_messages": []}, "facts": {"local": "3c83ea92d073514fef5bd758c0c7526d", "provider": ""}, "detail": "record the decision abandon, set failed_final, archive and remove 1 message"}', '2026-12-29 19:53:16.187383+00', false);


INSERT INTO reprise.collected VALUES (1, '%2F/payments.dead', '2026-12-29 19:53:16.438888+00', '\x7b2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a225a47567361585a6c636e6c666257396b5a513d3d222c2274797065223a2275696e7438222c226279746573223a2241673d3d227d2c7b226e616d65223a22614756685a47567963773d3d222c2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a226247463061573478222c2274797065223a22737472696e67222c226279746573223a225932466d36513d3d227d2c7b226e616d65223a226543316b5a57463061413d3d222c2274797065223a226172726179222c226d656d62657273223a5b7b2274797065223a227461626c65222c226d656d62657273223a5b7b226e616d65223a2259323931626e513d222c2274797065223a22696e743634222c226279746573223a2241414141414141414141453d227d2c7b226e616d65223a226358566c6457553d222c2274797065223a22737472696e67222c226279746573223a22634746356257567564484d3d227d5d7d5d7d5d7d2c7b226e616d65223a2263484a7062334a7064486b3d222c2274797065223a2275696e7438222c226279746573223a2241413d3d227d2c7b226e616d65223a22636d393164476c755a3139725a586b3d222c2274797065223a22737472696e67222c226279746573223a22634746356257567564484d755a4756685a413d3d227d2c7b226e616d65223a2264476c745a584e3059573177222c2274797065223a2274696d657374616d70222c226279746573223a2241414141414756543851413d227d2c7b226e616d65223a2264486c775a513d3d222c2274797065223a22737472696e67222c226279746573223a2259326868636d646c227d5d7d', '\x7b226b6579223a227061792d39227d', NULL);


INSERT INTO reprise.halts VALUES (4, true);
INSERT INTO reprise.halts VALUES (5, false);


INSERT INTO reprise.journal VALUES (1, '2026-12-29 19:53:14.950103+00', 1, 'postgres', 'run-started', '', '', '{"seq":1,"time":"2026-12-29T19:53:14.950103Z","event":"run-started","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"ce01beaaac93fe758564ddeba6b10ae602f330abda653bd5ebb7f3801bd75150"}', '8d4b4bd15a6537ac60a5c4ab636756d5301a32d1143da7aed2e78c4760c50f2d');
INSERT INTO reprise.journal VALUES (2, '2026-12-29 19:53:14.965104+00', 1, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":2,"time":"2026-12-29T19:53:14.965104Z","event":"claimed","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":1,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8"],"seal":"96569a1a73059ca5278d6acea54b2d18ec4f601c280fa069096ec0f35ffa12a8"}', '1570b457548d8298a78509a8e2cd94baea22c106bac6b6e6cc9fb14c8e8207e0');
INSERT INTO reprise.journal VALUES (3, '2026-12-29 19:53:14.985212+00', 1, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":3,"time":"2026-12-29T19:53:14.985212Z","event":"settled","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":1,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"seal":"383100e6bbed37fdf58ed35dc0dd38e632c14f9da2bd79aa509a21f8b0290cd4"}', 'cae0de52f79e45ffffc506add2ed667707bad99a4e6a903b78d064da2c90dfa8');
INSERT INTO reprise.journal VALUES (4, '2026-12-29 19:53:14.988987+00', 1, 'postgres', 'run-finished', '', '', '{"seq":4,"time":"2026-12-29T19:53:14.988987Z","event":"run-finished","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"7448236772797ca5478d3ca6fc41041cf1906f04a40137ad3a39ce53fea8f710"}', '59dc0060beba7d05d48b9d8c841890e832b098ae41d1dffada7ec97816a69459');
INSERT INTO reprise.journal VALUES (5, '2026-12-29 19:53:15.166177+00', 2, 'postgres', 'run-started', '', '', '{"seq":5,"time":"2026-12-29T19:53:15.166177Z","event":"run-started","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"b41972376277833fd505fedeaa01ba693b10ec14734a993d7d6594be328ea5f1"}', '6f9ab8838a8b6a7a20259b175ee0f41ec003811ac059e9f1ff3102c5ce92941a');
INSERT INTO reprise.journal VALUES (6, '2026-12-29 19:53:15.176171+00', 2, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":6,"time":"2026-12-29T19:53:15.176171Z","event":"claimed","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":2,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"undo","class":"converged","code":"effect-confirmed","detail":"record the decision rolled-back, restore unknown, run its statements, restore 1 message","decision":{"decision":"rolled-back","version":2},"before":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"seal":"d12ca4110233a6080f8912e10d7693d76fe3ebea5da7bd181f9d2be34d6e0e09"}', 'ab20b4161d21b68eae8231f5fd0704b35c2696175e99138b613a9bffda10a693');
INSERT INTO reprise.journal VALUES (7, '2026-12-29 19:53:15.201684+00', 2, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":7,"time":"2026-12-29T19:53:15.201684Z","event":"settled","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":2,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"undo","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"record the decision rolled-back, restore unknown, run its statements, restore 1 message","decision":{"decision":"rolled-back","version":2},"before":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"seal":"040194cb6c0c315e4484d303888b7ff9628c33ad8c9aba70d7a8ccff21d827f1"}', 'f856ee59b0c62e7cd8d52b371a63e8cb19a6dd6015e9c747f525fad047eecac7');
INSERT INTO reprise.journal VALUES (8, '2026-12-29 19:53:15.206171+00', 2, 'postgres', 'run-finished', '', '', '{"seq":8,"time":"2026-12-29T19:53:15.206171Z","event":"run-finished","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"c70e84467ca0799aa3d1dac7b8131be2ffa0d923487ddb45fac04615bb139d59"}', '7703c1949e527cd7b73eeb48f146d230683c7975710180a16d2112c5ec80009f');
INSERT INTO reprise.journal VALUES (9, '2026-12-29 19:53:15.38015+00', 3, 'postgres', 'run-started', '', '', '{"seq":9,"time":"2026-12-29T19:53:15.38015Z","event":"run-started","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"503d1b7f579d5606da8a9c6dccc9f22445dc10bebbfa40c9831909920769174e"}', '29ddf5d2fc9876508ff2be68eeba8d852de9ed94cfb41763efcba5643679ac98');
INSERT INTO reprise.journal VALUES (21, '2026-12-29 19:53:15.943073+00', 6, 'postgres', 'run-started', '', '', '{"seq":21,"time":"2026-12-29T19:53:15.943073Z","event":"run-started","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"limits":{"max_wave":50,"max_failures":1,"flows":[{"flow":"payments","batch":{"dossiers":1,"amounts_minor":{"EUR":1000}},"max_limit":1000,"max_replays":3,"approval":"none"}]},"seal":"994a2ee9214d3f2823217630d430a6c4def1b09f97f0b94ab8ec5c3b72fc0c5c"}', '98babb7e1cf902fde9723581d82e8cc4bcdb81658a3bdd60d0eb0260a5cc98cb');
INSERT INTO reprise.journal VALUES (10, '2026-12-29 19:53:15.400693+00', 3, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":10,"time":"2026-12-29T19:53:15.400693Z","event":"claimed","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":3,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["884047c38b0cd74397fd914d655e64a91d8d8f37a58afed0d79e7640a36b63e8"],"seal":"c0a5fae028134d428c4132e13a32f4d2c3340f89b75dd09b97b98548fc993d47"}', '6cfbd01af7aad142cfbdcf1d6f16436327ecb4514b7b1cd04d34a141072e70bb');
INSERT INTO reprise.journal VALUES (11, '2026-12-29 19:53:15.400693+00', 3, 'postgres', 'claimed', 'payments', 'pay-2', '{"seq":11,"time":"2026-12-29T19:53:15.400693Z","event":"claimed","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-2","attempt":4,"reference":"CMD-2","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#2"],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["99f5bd9b87fd3f62f5d1af0e7fef6ace879e23d6a61617b7f45823c97bca1bb2"],"seal":"b8bb0aa1cf526003210b237120aa2035dfa397af231c43b9532da4380edeba9a"}', '4655cc55725dd5aaf337f24c5a17c0f14b07ca1d7768012a75af4469d0a2752d');
INSERT INTO reprise.journal VALUES (12, '2026-12-29 19:53:15.424492+00', 3, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":12,"time":"2026-12-29T19:53:15.424492Z","event":"settled","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":3,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"seal":"9223bfa003b0f672b0dd7d9754931cddf3b5ed667394783770acb56cfcb251d0"}', 'e25825489cc90db37e6127a5ccd096f3c0aeedc9b80bdb152bb23c26bb343b9e');
INSERT INTO reprise.journal VALUES (13, '2026-12-29 19:53:15.424492+00', 3, 'postgres', 'settled', 'payments', 'pay-2', '{"seq":13,"time":"2026-12-29T19:53:15.424492Z","event":"settled","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-2","attempt":4,"reference":"CMD-2","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#2"],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000003","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-28T14:53:14Z"}],"class":"converged","code":"effect-confirmed"},"seal":"68e83fb6c3f66ff561369b1c5910dc8fe2e89a37e6283246f132ea835e39ed8e"}', '479847c762417d4cd77bc1d1e58d492528ea87efb72ad446fa41ec90118f8449');
INSERT INTO reprise.journal VALUES (14, '2026-12-29 19:53:15.426186+00', 3, 'postgres', 'run-finished', '', '', '{"seq":14,"time":"2026-12-29T19:53:15.426186Z","event":"run-finished","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"24e8879bf5956757d6c2e49bee188aaea093ee58503401cae065b13300147376"}', 'ee6e40c6722b8499bc91b577518bf4a0693d8d6fae58430eb84a19f2c576db6e');
INSERT INTO reprise.journal VALUES (15, '2026-12-29 19:53:15.57057+00', 4, 'postgres', 'run-started', '', '', '{"seq":15,"time":"2026-12-29T19:53:15.57057Z","event":"run-started","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"645bd97b93f824de633a91f3f9b44bd441a9c45a8df595860c669d5057fb6fc4"}', 'a0963f25d2e79b9e8a541433ee244d70f30bd3ffa8b3584c82db86b7b3d39dd4');
INSERT INTO reprise.journal VALUES (16, '2026-12-29 19:53:15.579674+00', 4, 'postgres', 'halted', '', '', '{"seq":16,"time":"2026-12-29T19:53:15.579674Z","event":"halted","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '3422271bd278a8581f8abb7711b13720ec33918c0b30b3a036bffab2f88d6168');
INSERT INTO reprise.journal VALUES (17, '2026-12-29 19:53:15.586583+00', 4, 'postgres', 'run-finished', '', '', '{"seq":17,"time":"2026-12-29T19:53:15.586583Z","event":"run-finished","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"fe3583de2cea61584a5c7f6a990d869b8325b74393b29e7daa989f9c7be976df"}', 'e2893d630d821539e5e0d1e1bdf4745f216715b3e0bab9400da197ee05f00ecb');
INSERT INTO reprise.journal VALUES (18, '2026-12-29 19:53:15.724741+00', 5, 'postgres', 'run-started', '', '', '{"seq":18,"time":"2026-12-29T19:53:15.724741Z","event":"run-started","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"b5f216253f538618076f3e1417c6686cbc8078762c655e028fa8c8d754bbbf6c"}', '78bf6138b0ff970e06ec3c558da63c4e317297cbd3ddad6c0fcd8995f5d8d612');
INSERT INTO reprise.journal VALUES (19, '2026-12-29 19:53:15.72854+00', 5, 'postgres', 'unhalted', '', '', '{"seq":19,"time":"2026-12-29T19:53:15.72854Z","event":"unhalted","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '6ce16966f5a69212d3128b31d4e3bb7f034e026d01440b74fdee616a2048112a');
INSERT INTO reprise.journal VALUES (20, '2026-12-29 19:53:15.731723+00', 5, 'postgres', 'run-finished', '', '', '{"seq":20,"time":"2026-12-29T19:53:15.731723Z","event":"run-finished","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"1adcfe34998e477b2864b23f4ae380ec94c8d5f84d092c07f2efe4234d1cc450"}', '6081a798414d8d6ae096d47e36cbae03140a69a805f54597adcfebf46fd51e98');
INSERT INTO reprise.journal VALUES (22, '2026-12-29 19:53:15.961012+00', 6, 'postgres', 'claimed', 'payments', 'pay-3', '{"seq":22,"time":"2026-12-29T19:53:15.961012Z","event":"claimed","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-3","attempt":5,"reference":"CMD-3","amount":"10.00","currency":"EUR","action":"send","class":"replayable","code":"effect-absent","detail":"set failed_retryable, send via queue","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#3"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":null,"archive":["ef5cb195643bf4b64a364a43511dbe9a7388f18c68590dd1be2905c4cc736f70"],"seal":"0803dc057a69342fd12b9243e73946b8548277793ed9d2df9f49161b92c50c6d"}', 'b6a7e8c315f1c7c019e5b7279be907fcb2de3982738836717ad38bb1a2786314');
INSERT INTO reprise.journal VALUES (23, '2026-12-29 19:53:15.997548+00', 6, 'postgres', 'settled', 'payments', 'pay-3', '{"seq":23,"time":"2026-12-29T19:53:15.997548Z","event":"settled","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-3","attempt":5,"reference":"CMD-3","amount":"10.00","currency":"EUR","action":"send","class":"replayable","code":"effect-absent","outcome":"succeeded","detail":"The provider confirms the effect.","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#3"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000004","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000004","evidence":"produced","status":"succeeded","reference":"CMD-3","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-29T19:53:15Z"}],"class":"converged","code":"effect-confirmed"},"seal":"3808993dbac48fe66416d92639bb46c5e11db43d2ef7c2c3984438ff0d314945"}', '6f4a9415951b30b9ab7bdd180004c0981f599cfc8e25df6992471cc377120d2f');
INSERT INTO reprise.journal VALUES (24, '2026-12-29 19:53:15.999613+00', 6, 'postgres', 'run-finished', '', '', '{"seq":24,"time":"2026-12-29T19:53:15.999613Z","event":"run-finished","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"fa7a2faac6aae1ad4603cbfb80c5ed353da3ebf0c4add4c0e93dc7b44b74f1f1"}', 'ad436353e1518dfd76ba777c9f2d21a3ae153bd2fc4dff05301d93403168e702');
INSERT INTO reprise.journal VALUES (25, '2026-12-29 19:53:16.158892+00', 7, 'postgres', 'run-started', '', '', '{"seq":25,"time":"2026-12-29T19:53:16.158892Z","event":"run-started","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"7279801807c9fe6a8f7e9a9e1edd27220f1e5bf7599932daf299f77fef1eef5d"}', '67809353661f6f2d382350d119f16cd3cbee7bfaeed74671f3b499b2b891a086');
INSERT INTO reprise.journal VALUES (26, '2026-12-29 19:53:16.169+00', 7, 'postgres', 'claimed', 'payments', 'pay-4', '{"seq":26,"time":"2026-12-29T19:53:16.169Z","event":"claimed","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-4","attempt":6,"reference":"CMD-4","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","detail":"record the decision abandon, set failed_final, archive and remove 1 message","decision":{"decision":"abandon","version":2},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#4"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":null,"archive":["3ee1722678e8a17bad68c962633f23a7aeac4ea72a1f14f0451cfdb89b0802e0"],"seal":"58bf5749ae3d7c9120e02fc1b9d6be4b0ddb1bd43a0621de5db2f693e6694049"}', '70d689e275649492a657d34505c315510f6188e207c00583819aa208de398a3e');
INSERT INTO reprise.journal VALUES (27, '2026-12-29 19:53:16.189056+00', 7, 'postgres', 'settled', 'payments', 'pay-4', '{"seq":27,"time":"2026-12-29T19:53:16.189056Z","event":"settled","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-4","attempt":6,"reference":"CMD-4","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","outcome":"succeeded","detail":"record the decision abandon, set failed_final, archive and remove 1 message","decision":{"decision":"abandon","version":2},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#4"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":{"state":"failed_final","stored_state":"failed_final","failed_messages":[],"evidence":"absent","class":"to-fix","code":"final-error"},"seal":"a1421643f27eff23a6ce92c69926800fab451f2e50fc216d8d32075c7c43a266"}', 'd8e8b1180c4dbbd8b25478d979d7bf712a1b6d580b16cea637bb07ea58d98f07');
INSERT INTO reprise.journal VALUES (28, '2026-12-29 19:53:16.190691+00', 7, 'postgres', 'run-finished', '', '', '{"seq":28,"time":"2026-12-29T19:53:16.190691Z","event":"run-finished","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null,"seal":"472a71bb983148e7fc9da17ba754edb47a0546afda4edcf7045f431f66631fb8"}', '2654af98d47273598d6c850494642b65c3a013720509be7f4fb86caeb2db8762');
INSERT INTO reprise.journal VALUES (29, '2026-12-29 19:53:16.362237+00', 8, 'postgres', 'run-started', '', '', '{"seq":29,"time":"2026-12-29T19:53:16.362237Z","event":"run-started","run":"8","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the morning''s list","flow":"","key":"","before":null,"after":null,"seal":"cda2e1dfd5cd060c65e953ab03d98c334dedb1c12b7f8f47abee8efe8b24b383"}', '346c8104d7208539e9b50905045c32786b43c2607e768153864776e406a6b905');
INSERT INTO reprise.journal VALUES (30, '2026-12-29 19:53:16.369081+00', 8, 'postgres', 'claimed', 'payments', 'pay-5', '{"seq":30,"time":"2026-12-29T19:53:16.369081Z","event":"claimed","run":"8","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the morning''s list","flow":"payments","key":"pay-5","attempt":7,"reference":"CMD-5","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","detail":"record the decision note, assign it to billing","decision":{"decision":"note","assignee":"billing","reason":"the customer was told","version":2},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#5"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":null,"seal":"e81c9e95b007f4885dd11dc59629ac393f6e16bba4d685d90570fb9939dab832"}', 'd6b5c6bc9e442855e2dc853ace7c4854836680ab868abcff15f8593d69053c34');
INSERT INTO reprise.journal VALUES (31, '2026-12-29 19:53:16.385704+00', 8, 'postgres', 'settled', 'payments', 'pay-5', '{"seq":31,"time":"2026-12-29T19:53:16.385704Z","event":"settled","run":"8","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the morning''s list","flow":"payments","key":"pay-5","attempt":7,"reference":"CMD-5","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","outcome":"succeeded","detail":"record the decision note, assign it to billing","decision":{"decision":"note","assignee":"billing","reason":"the customer was told","version":2},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#5"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#5"],"evidence":"absent","class":"replayable","code":"effect-absent"},"seal":"f7d5d002e6904524d55a79ad2ba753dca27e3c7024922169e41b2e06ca2768e9"}', 'a56074f05f687b56c91dabe7cdd7f00e3ec1b42ad801ec02313543353a5111be');
INSERT INTO reprise.journal VALUES (32, '2026-12-29 19:53:16.393678+00', 8, 'postgres', 'run-finished', '', '', '{"seq":32,"time":"2026-12-29T19:53:16.393678Z","event":"run-finished","run":"8","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the morning''s list","flow":"","key":"","before":null,"after":null,"seal":"a5839d131cf4a6d875822e2362bacdc3e23c61fb263a492803e62507fde00a26"}', '61e2c61195f95f9cfdabf50e257678cecfc60b4501fe806160c2cf3ec316f675');
INSERT INTO reprise.journal VALUES (33, '2026-12-29 19:53:16.421536+00', 9, 'postgres', 'run-started', '', '', '{"seq":33,"time":"2026-12-29T19:53:16.421536Z","event":"run-started","run":"9","command":"collect","author":"operator","role":"postgres","host":"vm","reason":"","flow":"","key":"","before":null,"after":null,"seal":"bdcb60fb0a64244045fe1e5e817cc2a7fa909b7caa3ab88e08696a6feda93749"}', '1284c4d0526afc8af050ace98348c625b66aedfa60bcd1c9c4b213a325ffa9db');
INSERT INTO reprise.journal VALUES (34, '2026-12-29 19:53:16.436609+00', 9, 'postgres', 'collecting', '', '', '{"seq":34,"time":"2026-12-29T19:53:16.436609Z","event":"collecting","run":"9","command":"collect","author":"operator","role":"postgres","host":"vm","reason":"","flow":"","key":"","detail":"collect 1 message from %2F/payments.dead","before":null,"after":null}', 'f8f148683bc660c6b7559b8fc15476c988193a111fdcfcccbc7dae5db32c980c');
INSERT INTO reprise.journal VALUES (35, '2026-12-29 19:53:16.442436+00', 9, 'postgres', 'collected', '', '', '{"seq":35,"time":"2026-12-29T19:53:16.442436Z","event":"collected","run":"9","command":"collect","author":"operator","role":"postgres","host":"vm","reason":"","flow":"","key":"","detail":"store 1 message from %2F/payments.dead, of 1 delivered","before":null,"after":null,"archive":["ab6bb0a0b2c93c6687ad7678776436f12f55fc4049752b12af722c1bce9e5991"]}', 'a4e2e25f7c79fba598e7b0216853916232cd54fdc22b889f90365ad8ec9c5dc2');
INSERT INTO reprise.journal VALUES (36, '2026-12-29 19:53:16.44482+00', 9, 'postgres', 'run-finished', '', '', '{"seq":36,"time":"2026-12-29T19:53:16.44482Z","event":"run-finished","run":"9","command":"collect","author":"operator","role":"postgres","host":"vm","reason":"","flow":"","key":"","before":null,"after":null,"seal":"bd3db91c0868a30f9b0683fec862913f0becb3a3d4468666c8c113a19707319b"}', '39b23634f4a230c8bd9890edec81b18021decdbdacc7e72ea4326cd040fe6267');
INSERT INTO reprise.journal VALUES (37, '2026-12-29 19:53:17.022768+00', 10, 'postgres', 'run-started', '', '', '{"seq":37,"time":"2026-12-29T19:53:17.022768Z","event":"run-started","run":"10","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","before":null,"after":null,"seal":"3c43eef6b9cd907df1f814c704e88c97090a2332fe4d452b0b0ce732ca5382b9"}', 'ee3db7ae3fc862f6ef93340469c939e64760ab0172757d11b9c8b16c9d1e0d9b');
INSERT INTO reprise.journal VALUES (38, '2026-12-29 19:53:17.028911+00', 10, 'postgres', 'approved', '', '', '{"seq":38,"time":"2026-12-29T19:53:17.028911Z","event":"approved","run":"10","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","detail":"plan aa05f25bf7611b45c69fa2b65597e9025d8c1e7615cea3aa1dd669f5d3a7e0a7: 2 dossiers, 20.00 EUR","before":null,"after":null}', '93c7947ba6fa3e856d88395fd451ac81bc72ba6c936a467b4e3e1a334181f28d');
INSERT INTO reprise.journal VALUES (39, '2026-12-29 19:53:17.03437+00', 10, 'postgres', 'run-finished', '', '', '{"seq":39,"time":"2026-12-29T19:53:17.03437Z","event":"run-finished","run":"10","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","before":null,"after":null,"seal":"1015ae317cafea78e72c260d42ff28e71dc9a0ef379008f23232abcf8b4f0c24"}', '2ba77df0cd7b7b2af0aae6f82fa5658489a97a61b78f8534fe0579f2e796671b');


INSERT INTO reprise.migrations VALUES (1, 0, true, '2026-12-29 19:53:14.593856');
INSERT INTO reprise.migrations VALUES (2, 1, true, '2026-12-29 19:53:14.609224');
INSERT INTO reprise.migrations VALUES (3, 2, true, '2026-12-29 19:53:14.639705');
INSERT INTO reprise.migrations VALUES (4, 3, true, '2026-12-29 19:53:14.651345');


INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (1, 'reconcile', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:14.941995+00', '2026-12-29 19:53:14.986494+00', '{"after": [], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (2, 'rollback', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:15.159543+00', '2026-12-29 19:53:15.205275+00', '{"after": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (3, 'reconcile', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:15.366135+00', '2026-12-29 19:53:15.425406+00', '{"after": [], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 2, "amounts": {"EUR": "20.00"}, "waiting": false}], "outcomes": {"succeeded": 2}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (4, 'halt', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:15.556433+00', '2026-12-29 19:53:15.58379+00', '{"after": [], "before": [], "outcomes": {}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (5, 'unhalt', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:15.715191+00', '2026-12-29 19:53:15.730568+00', '{"after": [], "before": [], "outcomes": {}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (6, 'replay', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:15.926593+00', '2026-12-29 19:53:15.998758+00', '{"after": [], "before": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (7, 'arbitrate', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-29 19:53:16.142687+00', '2026-12-29 19:53:16.18988+00', '{"after": [], "before": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (8, 'arbitrate', 'operator', 'postgres', 'vm', 'the morning''s list', '2026-12-29 19:53:16.349135+00', '2026-12-29 19:53:16.391727+00', '{"after": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "before": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (9, 'collect', 'operator', 'postgres', 'vm', '', '2026-12-29 19:53:16.409591+00', '2026-12-29 19:53:16.443873+00', '{"after": null, "before": null, "outcomes": null}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (10, 'approve', 'operator', 'postgres', 'vm', 'read twice', '2026-12-29 19:53:17.01439+00', '2026-12-29 19:53:17.033131+00', '{"after": [], "before": [], "outcomes": {}}');


INSERT INTO reprise_kit.aggregates VALUES ('CMD-1', 3, 'delivered', '2026-12-29 19:53:16.645642+00');


INSERT INTO reprise_kit.history VALUES ('CMD-1', 3, 'delivered', NULL, true, '2026-12-29 19:53:16.655546+00');


INSERT INTO reprise_kit.inbox_messages VALUES ('mailer', 'm-1', '"sent"', 0, '2026-12-29 19:53:16.645642+00');


INSERT INTO reprise_kit.intentions VALUES ('shop', 'stock-1', 'f1', 'succeeded', '270aece3-7d83-4b0e-8995-ade51f3b97fb', NULL, 'stock-1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"left": 4}', NULL, NULL, NULL, 1, 0, NULL, 0, 0, '2026-12-29 19:53:16.645642+00', '2026-12-29 19:53:16.651967+00');
INSERT INTO reprise_kit.intentions VALUES ('shop', 'stock-2', 'f2', 'unknown', '23a17d22-0122-4e76-83ec-0e8fb3c9a177', NULL, 'stock-2', NULL, NULL, NULL, '{"sku": 2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0, NULL, 0, 0, '2026-12-29 19:53:16.645642+00', '2026-12-29 19:53:16.652278+00');


INSERT INTO reprise_kit.migrations VALUES (1, 0, true, '2026-12-29 19:53:14.726941');
INSERT INTO reprise_kit.migrations VALUES (2, 1, true, '2026-12-29 19:53:14.736262');
INSERT INTO reprise_kit.migrations VALUES (3, 2, true, '2026-12-29 19:53:14.741723');
INSERT INTO reprise_kit.migrations VALUES (4, 3, true, '2026-12-29 19:53:14.749695');


INSERT INTO reprise_kit.outbox OVERRIDING SYSTEM VALUE VALUES (1, 'event-1', '', 'order.paid', 'CMD-1', 1, '{"order": "CMD-1"}', NULL, NULL, 'pending', '2026-12-29 19:53:16.645642+00', 0, NULL, NULL, '2026-12-29 19:53:16.645642+00', '2026-12-29 19:53:16.645642+00');


INSERT INTO reprise_kit.outbox_sequences VALUES ('CMD-1', '', 1);


INSERT INTO reprise_kit.webhooks VALUES ('carrier:parcel-1', 'carrier', 'parcel-1', '\x7b226964223a202270617263656c2d31222c20226f72646572223a2022434d442d31227d', '438525b0b296aafd8d4810cb0dda4f7e1bac986eab6d6b7931d40d597adbdf58', '438525b0b296aafd8d4810cb0dda4f7e1bac986eab6d6b7931d40d597adbdf58', 'application/json', '{"reference": "CMD-1"}', '9ffabb15d1b8', NULL, NULL, 'CMD-1', NULL, NULL, NULL, 0, 0, NULL, '2026-12-29 19:53:16.598224+00');


SELECT pg_catalog.setval('public.messenger_messages_id_seq', 6, true);


SELECT pg_catalog.setval('reprise.attempts_id_seq', 7, true);


SELECT pg_catalog.setval('reprise.collected_id_seq', 1, true);


SELECT pg_catalog.setval('reprise.collections_id_seq', 1, true);


SELECT pg_catalog.setval('reprise.migrations_id_seq', 4, true);


SELECT pg_catalog.setval('reprise.runs_id_seq', 10, true);


SELECT pg_catalog.setval('reprise_kit.migrations_id_seq', 4, true);


SELECT pg_catalog.setval('reprise_kit.outbox_position_seq', 1, true);


ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (idempotency_key);


ALTER TABLE ONLY public.messenger_messages
    ADD CONSTRAINT messenger_messages_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (ref);


ALTER TABLE ONLY reprise.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (name, subject);


ALTER TABLE ONLY reprise.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (plan, run);


ALTER TABLE ONLY reprise.archive
    ADD CONSTRAINT archive_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY reprise.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise.collected
    ADD CONSTRAINT collected_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise.collections
    ADD CONSTRAINT collections_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise.halts
    ADD CONSTRAINT halts_pkey PRIMARY KEY (run);


ALTER TABLE ONLY reprise.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY reprise.look_ups
    ADD CONSTRAINT look_ups_pkey PRIMARY KEY (flow, key, scope, row_name);


ALTER TABLE ONLY reprise.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (flow);


ALTER TABLE ONLY reprise.rates
    ADD CONSTRAINT rates_pkey PRIMARY KEY (provider);


ALTER TABLE ONLY reprise.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise_kit.aggregates
    ADD CONSTRAINT aggregates_pkey PRIMARY KEY (aggregate);


ALTER TABLE ONLY reprise_kit.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (aggregate, sequence, state);


ALTER TABLE ONLY reprise_kit.inbox_messages
    ADD CONSTRAINT inbox_messages_pkey PRIMARY KEY (message_id, consumer);


ALTER TABLE ONLY reprise_kit.intentions
    ADD CONSTRAINT intentions_pkey PRIMARY KEY (key, scope);


ALTER TABLE ONLY reprise_kit.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY reprise_kit.outbox
    ADD CONSTRAINT outbox_id_source_key UNIQUE (id, source);


ALTER TABLE ONLY reprise_kit.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY ("position");


ALTER TABLE ONLY reprise_kit.outbox_sequences
    ADD CONSTRAINT outbox_sequences_pkey PRIMARY KEY (aggregate, source);


ALTER TABLE ONLY reprise_kit.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);


CREATE INDEX idempotency_keys_order_ref ON public.idempotency_keys USING btree (order_ref);


CREATE INDEX idempotency_keys_status ON public.idempotency_keys USING btree (status);


CREATE INDEX messenger_messages_queue_name ON public.messenger_messages USING btree (queue_name);


CREATE INDEX attempts_by_key ON reprise.attempts USING btree (key, flow);


CREATE INDEX attempts_by_reference ON reprise.attempts USING btree (reference);


CREATE INDEX attempts_by_run ON reprise.attempts USING btree (run);


CREATE INDEX attempts_decisions ON reprise.attempts USING btree (flow, settled_at) WHERE (action = 'decide'::text);


CREATE UNIQUE INDEX attempts_one_open_per_dossier ON reprise.attempts USING btree (flow, scope, key, row_name) WHERE (outcome IS NULL);


CREATE INDEX attempts_unfinished ON reprise.attempts USING btree (flow, key) WHERE unfinished;


CREATE INDEX collected_by_source ON reprise.collected USING btree (source, id);


CREATE INDEX collected_unacknowledged ON reprise.collected USING btree (owed_by) WHERE (owed_by IS NOT NULL);


CREATE INDEX journal_by_key ON reprise.journal USING btree (key);


CREATE INDEX journal_by_run ON reprise.journal USING btree (run);


CREATE INDEX intentions_correlation_id ON reprise_kit.intentions USING btree (correlation_id) WHERE (correlation_id IS NOT NULL);


CREATE INDEX intentions_external_id ON reprise_kit.intentions USING btree (external_id) WHERE (external_id IS NOT NULL);


CREATE UNIQUE INDEX intentions_one_unresolved_per_aggregate ON reprise_kit.intentions USING btree (aggregate) WHERE ((state IS NULL) OR (state <> ALL (ARRAY['succeeded'::text, 'failed_final'::text])));


CREATE INDEX intentions_reference ON reprise_kit.intentions USING btree (reference);


CREATE INDEX intentions_succeeded ON reprise_kit.intentions USING btree (aggregate) WHERE ((aggregate IS NOT NULL) AND (state = 'succeeded'::text));


CREATE INDEX outbox_correlation_id ON reprise_kit.outbox USING btree (correlation_id) WHERE (correlation_id IS NOT NULL);


CREATE INDEX outbox_delivered ON reprise_kit.outbox USING btree (aggregate) WHERE ((aggregate IS NOT NULL) AND (state = 'delivered'::text));


CREATE INDEX outbox_due ON reprise_kit.outbox USING btree (source, topic, due_at, "position") WHERE ((state = 'pending'::text) AND (due_at IS NOT NULL));


CREATE INDEX outbox_unresolved ON reprise_kit.outbox USING btree (aggregate, source, sequence) WHERE ((state IS NULL) OR (state <> ALL (ARRAY['delivered'::text, 'abandoned'::text])));


CREATE INDEX webhooks_conflict_at ON reprise_kit.webhooks USING btree (conflict_at) WHERE (conflict_at IS NOT NULL);


CREATE INDEX webhooks_external_id ON reprise_kit.webhooks USING btree (external_id) WHERE (external_id IS NOT NULL);


CREATE INDEX webhooks_key ON reprise_kit.webhooks USING btree (key) WHERE (key IS NOT NULL);


CREATE INDEX webhooks_reference ON reprise_kit.webhooks USING btree (reference) WHERE (reference IS NOT NULL);


CREATE INDEX webhooks_undecided ON reprise_kit.webhooks USING btree (flow, received_at) WHERE ((flow IS NOT NULL) AND (decided_at IS NULL));


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON reprise.approvals FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON reprise.archive FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON reprise.halts FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON reprise.journal FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER frozen AFTER UPDATE ON reprise.attempts FOR EACH ROW WHEN ((((((((((((old.id IS DISTINCT FROM new.id) OR (old.run IS DISTINCT FROM new.run)) OR (old.flow IS DISTINCT FROM new.flow)) OR (old.scope IS DISTINCT FROM new.scope)) OR (old.key IS DISTINCT FROM new.key)) OR (old.row_name IS DISTINCT FROM new.row_name)) OR (old.reference IS DISTINCT FROM new.reference)) OR (old.correlation_id IS DISTINCT FROM new.correlation_id)) OR (old.action IS DISTINCT FROM new.action)) OR (old.claimed_at IS DISTINCT FROM new.claimed_at)) OR ((old.sent_at IS NOT NULL) AND (new.sent_at IS NULL)) OR ((old.outcome IS NOT NULL) AND ((new.unfinished AND (NOT old.unfinished)) OR (((((((old.holder IS DISTINCT FROM new.holder) OR (old.external_id IS DISTINCT FROM new.external_id)) OR (old.intent IS DISTINCT FROM new.intent)) OR (old.sent_at IS DISTINCT FROM new.sent_at)) OR (old.outcome IS DISTINCT FROM new.outcome)) OR (old.result IS DISTINCT FROM new.result)) OR (old.settled_at IS DISTINCT FROM new.settled_at)))))) EXECUTE FUNCTION reprise.refuse_rewrite();


CREATE TRIGGER frozen AFTER UPDATE ON reprise.runs FOR EACH ROW WHEN (((old.finished_at IS NOT NULL) OR (((((((old.id IS DISTINCT FROM new.id) OR (old.command IS DISTINCT FROM new.command)) OR (old.author IS DISTINCT FROM new.author)) OR (old.role IS DISTINCT FROM new.role)) OR (old.host IS DISTINCT FROM new.host)) OR (old.reason IS DISTINCT FROM new.reason)) OR (old.started_at IS DISTINCT FROM new.started_at)))) EXECUTE FUNCTION reprise.refuse_rewrite();


CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.attempts FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.runs FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER own_role AFTER INSERT ON reprise.approvals REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION reprise.require_own_role();


CREATE TRIGGER own_role AFTER INSERT ON reprise.journal REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION reprise.require_own_role();


CREATE TRIGGER own_role AFTER INSERT ON reprise.runs REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION reprise.require_own_role();


ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_order_ref_fkey FOREIGN KEY (order_ref) REFERENCES public.orders(ref);


