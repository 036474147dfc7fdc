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
    updated_at timestamp(6) without time zone NOT NULL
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
    paid boolean DEFAULT false NOT NULL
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
    completed_at timestamp with time zone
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


INSERT INTO public.idempotency_keys VALUES ('pay-5', 'unknown', 'CMD-5', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-5","orderRef":"CMD-5","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:57.268189', '2026-12-24 14:45:57.268189');
INSERT INTO public.idempotency_keys VALUES ('pay-6', 'unknown', 'CMD-6', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-6","orderRef":"CMD-6","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:59.270022', '2026-12-24 14:45:59.270022');
INSERT INTO public.idempotency_keys VALUES ('pay-1', 'succeeded', 'CMD-1', 1000, 'EUR', 'pi_sim00000002', '{"idempotencyKey":"pay-1","orderRef":"CMD-1","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:49.259937', '2026-12-24 14:45:49.259937');
INSERT INTO public.idempotency_keys VALUES ('pay-2', 'succeeded', 'CMD-2', 1000, 'EUR', 'pi_sim00000003', '{"idempotencyKey":"pay-2","orderRef":"CMD-2","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:51.26512', '2026-12-24 14:45:51.26512');
INSERT INTO public.idempotency_keys VALUES ('pay-3', 'succeeded', 'CMD-3', 1000, 'EUR', 'pi_sim00000004', '{"idempotencyKey":"pay-3","orderRef":"CMD-3","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:53.265992', '2026-12-25 20:45:47.938431');
INSERT INTO public.idempotency_keys VALUES ('pay-4', 'failed_final', 'CMD-4', 1000, 'EUR', NULL, '{"idempotencyKey":"pay-4","orderRef":"CMD-4","amount":1000,"currency":"EUR"}', '2026-12-24 14:45:55.266716', '2026-12-24 14:45:55.266716');


INSERT INTO public.messenger_messages VALUES (5, 'O:36:\"Symfony\\Component\\Messenger\\Envelope\":2:{s:44:\"\0Symfony\\Component\\Messenger\\Envelope\0stamps\";a:5:{s:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\";a:1:{i:0;O:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\":1:{s:55:\"\0Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\0busName\";s:21:\"messenger.bus.default\";}}s:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\";a:1:{i:0;O:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\":4:{s:67:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionClass\";s:20:\"App\\PaymentException\";s:66:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionCode\";i:0;s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionMessage\";s:34:\"no reply from the payment provider\";s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0flattenException\";N;}}s:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\";a:1:{i:0;O:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\":1:{s:83:\"\0Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\0originalReceiverName\";s:5:\"async\";}}s:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\";a:1:{i:0;O:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\":1:{s:51:\"\0Symfony\\Component\\Messenger\\Stamp\\DelayStamp\0delay\";i:0;}}s:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\";a:1:{i:0;O:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\":2:{s:61:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0retryCount\";i:0;s:64:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0redeliveredAt\";O:17:\"DateTimeImmutable\":3:{s:4:\"date\";s:26:\"2026-12-24 14:45:57.268189\";s:13:\"timezone_type\";i:3;s:8:\"timezone\";s:3:\"UTC\";}}}}s:45:\"\0Symfony\\Component\\Messenger\\Envelope\0message\";O:23:\"App\\Message\\ChargeOrder\":4:{s:39:\"\0App\\Message\\ChargeOrder\0idempotencyKey\";s:5:\"pay-5\";s:33:\"\0App\\Message\\ChargeOrder\0orderRef\";s:5:\"CMD-5\";s:31:\"\0App\\Message\\ChargeOrder\0amount\";i:1000;s:33:\"\0App\\Message\\ChargeOrder\0currency\";s:3:\"EUR\";}}', '[]', 'failed', '2026-12-24 14:45:57', '2026-12-24 14:45:57', NULL);
INSERT INTO public.messenger_messages VALUES (6, 'O:36:\"Symfony\\Component\\Messenger\\Envelope\":2:{s:44:\"\0Symfony\\Component\\Messenger\\Envelope\0stamps\";a:5:{s:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\";a:1:{i:0;O:46:\"Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\":1:{s:55:\"\0Symfony\\Component\\Messenger\\Stamp\\BusNameStamp\0busName\";s:21:\"messenger.bus.default\";}}s:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\";a:1:{i:0;O:51:\"Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\":4:{s:67:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionClass\";s:20:\"App\\PaymentException\";s:66:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionCode\";i:0;s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0exceptionMessage\";s:34:\"no reply from the payment provider\";s:69:\"\0Symfony\\Component\\Messenger\\Stamp\\ErrorDetailsStamp\0flattenException\";N;}}s:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\";a:1:{i:0;O:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\":1:{s:83:\"\0Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\0originalReceiverName\";s:5:\"async\";}}s:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\";a:1:{i:0;O:44:\"Symfony\\Component\\Messenger\\Stamp\\DelayStamp\":1:{s:51:\"\0Symfony\\Component\\Messenger\\Stamp\\DelayStamp\0delay\";i:0;}}s:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\";a:1:{i:0;O:49:\"Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\":2:{s:61:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0retryCount\";i:0;s:64:\"\0Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp\0redeliveredAt\";O:17:\"DateTimeImmutable\":3:{s:4:\"date\";s:26:\"2026-12-24 14:45:59.270022\";s:13:\"timezone_type\";i:3;s:8:\"timezone\";s:3:\"UTC\";}}}}s:45:\"\0Symfony\\Component\\Messenger\\Envelope\0message\";O:23:\"App\\Message\\ChargeOrder\":4:{s:39:\"\0App\\Message\\ChargeOrder\0idempotencyKey\";s:5:\"pay-6\";s:33:\"\0App\\Message\\ChargeOrder\0orderRef\";s:5:\"CMD-6\";s:31:\"\0App\\Message\\ChargeOrder\0amount\";i:1000;s:33:\"\0App\\Message\\ChargeOrder\0currency\";s:3:\"EUR\";}}', '[]', 'failed', '2026-12-24 14:45:59', '2026-12-24 14:45:59', NULL);


INSERT INTO public.orders VALUES ('CMD-4', 1000, false);
INSERT INTO public.orders VALUES ('CMD-5', 1000, false);
INSERT INTO public.orders VALUES ('CMD-6', 1000, false);
INSERT INTO public.orders VALUES ('CMD-1', 1000, true);
INSERT INTO public.orders VALUES ('CMD-2', 1000, true);
INSERT INTO public.orders VALUES ('CMD-3', 1000, true);


INSERT INTO public.receipts VALUES ('CMD-1');
INSERT INTO public.receipts VALUES ('CMD-2');
INSERT INTO public.receipts VALUES ('CMD-3');


INSERT INTO reprise.approvals VALUES ('68ae3ed914218304cc9322e4ab0fdfd39ab6802ac1af124a548c5c501a6d76f3', 'postgres', 8);


INSERT INTO reprise.archive VALUES ('10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a314f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32342031343a34353a34392e3235393933375c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d315c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d315c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32342031343a34353a3439323032362d31322d32342031343a34353a3439', '2026-12-25 20:45:47.364338+00');
INSERT INTO reprise.archive VALUES ('0338d3a7514ab362a06480a2299fcb4501851c9b63553ee691d91419b8c6cb18', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a324f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32342031343a34353a35312e3236353132305c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d325c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d325c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32342031343a34353a3531323032362d31322d32342031343a34353a3531', '2026-12-25 20:45:47.636318+00');
INSERT INTO reprise.archive VALUES ('c5a7843f1f4b7556993d9af897e1bf9493e51fcf04ce6efbd6475f2b26045901', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a334f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32342031343a34353a35332e3236353939325c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d335c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d335c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32342031343a34353a3533323032362d31322d32342031343a34353a3533', '2026-12-25 20:45:47.921339+00');
INSERT INTO reprise.archive VALUES ('5dbeb0d51f2708ebd931da88a4c978364ae2914765b4e2dcf08ce14b36d04f09', '\x5b7b226e616d65223a226964222c2273697a65223a317d2c7b226e616d65223a22626f6479222c2273697a65223a323136377d2c7b226e616d65223a2268656164657273222c2273697a65223a327d2c7b226e616d65223a2271756575655f6e616d65222c2273697a65223a367d2c7b226e616d65223a22637265617465645f6174222c2273697a65223a31397d2c7b226e616d65223a22617661696c61626c655f6174222c2273697a65223a31397d2c7b226e616d65223a2264656c6976657265645f6174222c2273697a65223a2d317d5d0a344f3a33363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c223a323a7b733a34343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c307374616d70735c223b613a353a7b733a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223b613a313a7b693a303b4f3a34363a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c223a313a7b733a35353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4275734e616d655374616d705c306275734e616d655c223b733a32313a5c226d657373656e6765722e6275732e64656661756c745c223b7d7d733a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223b613a313a7b693a303b4f3a35313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c223a343a7b733a36373a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436c6173735c223b733a32303a5c224170705c5c5061796d656e74457863657074696f6e5c223b733a36363a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e436f64655c223b693a303b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30657863657074696f6e4d6573736167655c223b733a33343a5c226e6f207265706c792066726f6d20746865207061796d656e742070726f76696465725c223b733a36393a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c4572726f7244657461696c735374616d705c30666c617474656e457863657074696f6e5c223b4e3b7d7d733a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223b613a313a7b693a303b4f3a36313a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c223a313a7b733a38333a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c53656e74546f4661696c7572655472616e73706f72745374616d705c306f726967696e616c52656365697665724e616d655c223b733a353a5c226173796e635c223b7d7d733a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223b613a313a7b693a303b4f3a34343a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c223a313a7b733a35313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c44656c61795374616d705c3064656c61795c223b693a303b7d7d733a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223b613a313a7b693a303b4f3a34393a5c2253796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c223a323a7b733a36313a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c307265747279436f756e745c223b693a303b733a36343a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c5374616d705c5c526564656c69766572795374616d705c30726564656c69766572656441745c223b4f3a31373a5c224461746554696d65496d6d757461626c655c223a333a7b733a343a5c22646174655c223b733a32363a5c22323032362d31322d32342031343a34353a35352e3236363731365c223b733a31333a5c2274696d657a6f6e655f747970655c223b693a333b733a383a5c2274696d657a6f6e655c223b733a333a5c225554435c223b7d7d7d7d733a34353a5c225c3053796d666f6e795c5c436f6d706f6e656e745c5c4d657373656e6765725c5c456e76656c6f70655c306d6573736167655c223b4f3a32333a5c224170705c5c4d6573736167655c5c4368617267654f726465725c223a343a7b733a33393a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306964656d706f74656e63794b65795c223b733a353a5c227061792d345c223b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c306f726465725265665c223b733a353a5c22434d442d345c223b733a33313a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c30616d6f756e745c223b693a313030303b733a33333a5c225c304170705c5c4d6573736167655c5c4368617267654f726465725c3063757272656e63795c223b733a333a5c224555525c223b7d7d5b5d6661696c6564323032362d31322d32342031343a34353a3535323032362d31322d32342031343a34353a3535', '2026-12-25 20:45:48.065034+00');


INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "last_try": "2026-12-24T14:45:49.259937Z", "messages": [{"id": "1", "hash": "10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e", "queue": "messenger_messages"}], "first_try": "2026-12-24T14:45:49.259937Z", "statements": true, "external_id": "pi_sim00000002"}', '2026-12-25 20:45:47.362783+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "1190123b7e826b5152897dedf2a7e2fe", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message"}', '2026-12-25 20:45:47.373927+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (2, 2, 2, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'undo', '{"action": "undo", "before": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "restore": [{"id": "1", "hash": "10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e", "queue": "messenger_messages"}], "decision": {"decision": "rolled-back"}, "last_try": "2026-12-24T14:45:49.259937Z", "first_try": "2026-12-24T14:45:49.259937Z", "restore_to": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "statements": true}', '2026-12-25 20:45:47.486297+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "facts": {"local": "623dcce131e3724fa41b404db2786ee0", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "record the decision rolled-back, restore unknown, run its statements, restore 1 message"}', '2026-12-25 20:45:47.504588+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (3, 3, 3, 'payments', '', 'pay-1', '', 'CMD-1', '', 'pi_sim00000002', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#1"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-1"}, "last_try": "2026-12-24T14:45:49.259937Z", "messages": [{"id": "1", "hash": "10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e", "queue": "messenger_messages"}], "first_try": "2026-12-24T14:45:49.259937Z", "statements": true, "external_id": "pi_sim00000002"}', '2026-12-25 20:45:47.633203+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000002", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-1", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "external_id": "pi_sim00000002", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "1190123b7e826b5152897dedf2a7e2fe", "provider": "ff4e3e7939784b1f662ec89ab9144ee4"}, "detail": "set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message"}', '2026-12-25 20:45:47.657783+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (4, 3, 3, 'payments', '', 'pay-2', '', 'CMD-2', '', 'pi_sim00000003', 'converge', '{"close": true, "state": "succeeded", "action": "converge", "before": {"code": "effect-confirmed", "class": "converged", "state": "unknown", "effects": [{"id": "pi_sim00000003", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-2", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "stored_state": "unknown", "failed_messages": ["messenger_messages#2"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-2"}, "last_try": "2026-12-24T14:45:51.26512Z", "messages": [{"id": "2", "hash": "0338d3a7514ab362a06480a2299fcb4501851c9b63553ee691d91419b8c6cb18", "queue": "messenger_messages"}], "first_try": "2026-12-24T14:45:51.26512Z", "statements": true, "external_id": "pi_sim00000003"}', '2026-12-25 20:45:47.633304+00', NULL, 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000003", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-2", "created_at": "2026-12-24T15:45:47Z"}], "evidence": "produced", "external_id": "pi_sim00000003", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "bb1cff57ab7bcabb8abfc75f894bdd8d", "provider": "53e15b7477856665be69d39501d222fe"}, "detail": "set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message"}', '2026-12-25 20:45:47.657844+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (5, 6, 6, 'payments', '', 'pay-3', '', 'CMD-3', '', 'pi_sim00000004', 'send', '{"via": "queue", "sent": {"id": "3", "hash": "c5a7843f1f4b7556993d9af897e1bf9493e51fcf04ce6efbd6475f2b26045901", "queue": "messenger_messages"}, "state": "failed_retryable", "action": "send", "before": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#3"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-3"}, "last_try": "2026-12-24T14:45:53.265992Z", "messages": [{"id": "3", "hash": "c5a7843f1f4b7556993d9af897e1bf9493e51fcf04ce6efbd6475f2b26045901", "queue": "messenger_messages"}], "first_try": "2026-12-24T14:45:53.265992Z"}', '2026-12-25 20:45:47.920449+00', '2026-12-25 20:45:47.932853+00', 'succeeded', '{"after": {"code": "effect-confirmed", "class": "converged", "state": "succeeded", "effects": [{"id": "pi_sim00000004", "amount": {"known": true, "minor": 1000, "currency": "EUR"}, "status": "succeeded", "evidence": "produced", "reference": "CMD-3", "created_at": "2026-12-25T20:45:47Z"}], "evidence": "produced", "external_id": "pi_sim00000004", "stored_state": "succeeded", "failed_messages": []}, "facts": {"local": "9240d46301cf6e0ae3964d54d6afb39b", "provider": "fde06b4c63abc780dc7acbb7893d1bf8"}, "tried": true, "detail": "The provider confirms the effect."}', '2026-12-25 20:45:47.949765+00', false);
INSERT INTO reprise.attempts OVERRIDING SYSTEM VALUE VALUES (6, 7, 7, 'payments', '', 'pay-4', '', 'CMD-4', '', '', 'decide', '{"close": true, "state": "failed_final", "action": "decide", "before": {"code": "effect-absent", "class": "replayable", "state": "unknown", "evidence": "absent", "stored_state": "unknown", "failed_messages": ["messenger_messages#4"]}, "params": {"amount": {"known": true, "minor": 1000, "currency": "EUR"}, "reference": "CMD-4"}, "decision": {"decision": "abandon"}, "last_try": "2026-12-24T14:45:55.266716Z", "messages": [{"id": "4", "hash": "5dbeb0d51f2708ebd931da88a4c978364ae2914765b4e2dcf08ce14b36d04f09", "queue": "messenger_messages"}], "first_try": "2026-12-24T14:45:55.266716Z"}', '2026-12-25 20:45:48.063258+00', NULL, 'succeeded', '{"after": {"code": "final-error", "class": "to-fix", "state": "failed_final", "evidence": "absent", "stored_state": "failed_final", "failed_messages": []}, "facts": {"local": "4b2d9dbda55b6f2863bbd10245662c08", "provider": ""}, "detail": "record the decision abandon, set failed_final, archive and remove 1 message"}', '2026-12-25 20:45:48.084825+00', false);


INSERT INTO reprise.halts VALUES (4, true);
INSERT INTO reprise.halts VALUES (5, false);


INSERT INTO reprise.journal VALUES (1, '2026-12-25 20:45:47.357881+00', 1, 'postgres', 'run-started', '', '', '{"seq":1,"time":"2026-12-25T20:45:47.357881Z","event":"run-started","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'a81b121187a823e9411bb677829cf9ee0400d29b72c36b157e89cd1e5f9d769d');
INSERT INTO reprise.journal VALUES (2, '2026-12-25 20:45:47.365267+00', 1, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":2,"time":"2026-12-25T20:45:47.365267Z","event":"claimed","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":1,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e"]}', '5e068694504cc2d3572c332cb8d2125ac74340a991582d53aa40217a3fa02d5d');
INSERT INTO reprise.journal VALUES (3, '2026-12-25 20:45:47.37458+00', 1, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":3,"time":"2026-12-25T20:45:47.37458Z","event":"settled","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":1,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"}}', '88928add296a6176202b92051b2efc3e5e05c5f9aaf952b942b7f39579e32d0e');
INSERT INTO reprise.journal VALUES (4, '2026-12-25 20:45:47.375704+00', 1, 'postgres', 'run-finished', '', '', '{"seq":4,"time":"2026-12-25T20:45:47.375704Z","event":"run-finished","run":"1","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '1f928fa6342fccc7bf1f971fa9b0ab715e89d0cdddd12ce0a5d1f4f4c12fbf1b');
INSERT INTO reprise.journal VALUES (5, '2026-12-25 20:45:47.477554+00', 2, 'postgres', 'run-started', '', '', '{"seq":5,"time":"2026-12-25T20:45:47.477554Z","event":"run-started","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '22a6c771b3384728ba830987e63d2ac3d0653228cfb65305220abec2482a4656');
INSERT INTO reprise.journal VALUES (6, '2026-12-25 20:45:47.48718+00', 2, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":6,"time":"2026-12-25T20:45:47.48718Z","event":"claimed","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":2,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"undo","class":"converged","code":"effect-confirmed","detail":"record the decision rolled-back, restore unknown, run its statements, restore 1 message","decision":{"decision":"rolled-back"},"before":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":null}', '96b5b64b52a61c207108d27851841cdf0be6246e2d2f1a680a5cc60e19c814cb');
INSERT INTO reprise.journal VALUES (7, '2026-12-25 20:45:47.50583+00', 2, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":7,"time":"2026-12-25T20:45:47.50583Z","event":"settled","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":2,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"undo","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"record the decision rolled-back, restore unknown, run its statements, restore 1 message","decision":{"decision":"rolled-back"},"before":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"}}', '947900a69801251838468e5bed64390b1798ab185bf4e5d707fba3816612b2c4');
INSERT INTO reprise.journal VALUES (8, '2026-12-25 20:45:47.509717+00', 2, 'postgres', 'run-finished', '', '', '{"seq":8,"time":"2026-12-25T20:45:47.509717Z","event":"run-finished","run":"2","command":"rollback","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '4e853e9a6591ff98fdc2c830d5b07ae6ae473027e78ce7d3384e1f75421cd571');
INSERT INTO reprise.journal VALUES (9, '2026-12-25 20:45:47.626375+00', 3, 'postgres', 'run-started', '', '', '{"seq":9,"time":"2026-12-25T20:45:47.626375Z","event":"run-started","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'fb46a92c11d52c72e6c9c07633224404f844d817b137d00420793c96ac7cf157');
INSERT INTO reprise.journal VALUES (10, '2026-12-25 20:45:47.639546+00', 3, 'postgres', 'claimed', 'payments', 'pay-1', '{"seq":10,"time":"2026-12-25T20:45:47.639546Z","event":"claimed","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":3,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["10fbe75c6f3d4f6f6db1a76d09366aeb1c7d5bd9b11074f1198180ec998b9a4e"]}', 'd95a070a5258480fa74cc935f1c38adc8bde6275e6e4d059e41f65a37e7520c7');
INSERT INTO reprise.journal VALUES (11, '2026-12-25 20:45:47.639546+00', 3, 'postgres', 'claimed', 'payments', 'pay-2', '{"seq":11,"time":"2026-12-25T20:45:47.639546Z","event":"claimed","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-2","attempt":4,"reference":"CMD-2","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","detail":"set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#2"],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":null,"archive":["0338d3a7514ab362a06480a2299fcb4501851c9b63553ee691d91419b8c6cb18"]}', '499ab2bac28a1d9aff30acb21fc18e18f6f90440ce38659e54f165a7ebb4a518');
INSERT INTO reprise.journal VALUES (12, '2026-12-25 20:45:47.659669+00', 3, 'postgres', 'settled', 'payments', 'pay-1', '{"seq":12,"time":"2026-12-25T20:45:47.659669Z","event":"settled","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-1","attempt":3,"reference":"CMD-1","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000002, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#1"],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000002","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000002","evidence":"produced","status":"succeeded","reference":"CMD-1","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"}}', '17724d716e871f165b2ea45c95413a6654e1b99b0c3ec812502f98badd2c05fe');
INSERT INTO reprise.journal VALUES (13, '2026-12-25 20:45:47.659669+00', 3, 'postgres', 'settled', 'payments', 'pay-2', '{"seq":13,"time":"2026-12-25T20:45:47.659669Z","event":"settled","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-2","attempt":4,"reference":"CMD-2","amount":"10.00","currency":"EUR","action":"converge","class":"converged","code":"effect-confirmed","outcome":"succeeded","detail":"set succeeded, store pi_sim00000003, run its statements, archive and remove 1 message","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#2"],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000003","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000003","evidence":"produced","status":"succeeded","reference":"CMD-2","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-24T15:45:47Z"}],"class":"converged","code":"effect-confirmed"}}', '5211919c12b9c23324edb6675cbd27eb47ade304662ab9691d024f3dcf82b182');
INSERT INTO reprise.journal VALUES (14, '2026-12-25 20:45:47.661059+00', 3, 'postgres', 'run-finished', '', '', '{"seq":14,"time":"2026-12-25T20:45:47.661059Z","event":"run-finished","run":"3","command":"reconcile","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '869bf13d5da7f1086138e4061ed2339acf1dd26e397a35b5932b94e6433dd229');
INSERT INTO reprise.journal VALUES (15, '2026-12-25 20:45:47.737302+00', 4, 'postgres', 'run-started', '', '', '{"seq":15,"time":"2026-12-25T20:45:47.737302Z","event":"run-started","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '0d8a4e6e8b4c131e9728d7e300b85e6be797f2cc82b7c05f9cb0a51fb3abb5fe');
INSERT INTO reprise.journal VALUES (16, '2026-12-25 20:45:47.741863+00', 4, 'postgres', 'halted', '', '', '{"seq":16,"time":"2026-12-25T20:45:47.741863Z","event":"halted","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'a54c34d18f8c07adb50dfe06e77043c1db07ab09e6c1b56ec7bbd038a40315b7');
INSERT INTO reprise.journal VALUES (17, '2026-12-25 20:45:47.745569+00', 4, 'postgres', 'run-finished', '', '', '{"seq":17,"time":"2026-12-25T20:45:47.745569Z","event":"run-finished","run":"4","command":"halt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'f27c6891c70ae0f6827618d07af10bc771e92572a6c6247e2e5a5ea4bd545790');
INSERT INTO reprise.journal VALUES (18, '2026-12-25 20:45:47.805503+00', 5, 'postgres', 'run-started', '', '', '{"seq":18,"time":"2026-12-25T20:45:47.805503Z","event":"run-started","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'e16b59b576bf04260c7c56ebe1a37792a9845ec9e1f4cb16e97ae2228b42790b');
INSERT INTO reprise.journal VALUES (19, '2026-12-25 20:45:47.810753+00', 5, 'postgres', 'unhalted', '', '', '{"seq":19,"time":"2026-12-25T20:45:47.810753Z","event":"unhalted","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'd1a815cda4a5f32fdd51e21e67be29aa044c037720fa14e3268133631c2aa1cc');
INSERT INTO reprise.journal VALUES (20, '2026-12-25 20:45:47.814019+00', 5, 'postgres', 'run-finished', '', '', '{"seq":20,"time":"2026-12-25T20:45:47.814019Z","event":"run-finished","run":"5","command":"unhalt","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', 'bda76afee33632e88f9f9ca494ec17b3ac09ace3882b3ff36ab0d168a6ea38e0');
INSERT INTO reprise.journal VALUES (21, '2026-12-25 20:45:47.911889+00', 6, 'postgres', 'run-started', '', '', '{"seq":21,"time":"2026-12-25T20:45:47.911889Z","event":"run-started","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '7cf783e08258b8a1ea49d71c30976428accc4b27653bf4c478f2994ca9046b85');
INSERT INTO reprise.journal VALUES (22, '2026-12-25 20:45:47.922033+00', 6, 'postgres', 'claimed', 'payments', 'pay-3', '{"seq":22,"time":"2026-12-25T20:45:47.922033Z","event":"claimed","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-3","attempt":5,"reference":"CMD-3","amount":"10.00","currency":"EUR","action":"send","class":"replayable","code":"effect-absent","detail":"set failed_retryable, send via queue","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#3"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":null,"archive":["c5a7843f1f4b7556993d9af897e1bf9493e51fcf04ce6efbd6475f2b26045901"]}', '54593f1fab82439cb0eec6268327e02f41410b8965ea10c88e5288f6b2397dd3');
INSERT INTO reprise.journal VALUES (23, '2026-12-25 20:45:47.9508+00', 6, 'postgres', 'settled', 'payments', 'pay-3', '{"seq":23,"time":"2026-12-25T20:45:47.9508Z","event":"settled","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-3","attempt":5,"reference":"CMD-3","amount":"10.00","currency":"EUR","action":"send","class":"replayable","code":"effect-absent","outcome":"succeeded","detail":"The provider confirms the effect.","before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#3"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":{"state":"succeeded","stored_state":"succeeded","external_id":"pi_sim00000004","failed_messages":[],"evidence":"produced","effects":[{"id":"pi_sim00000004","evidence":"produced","status":"succeeded","reference":"CMD-3","amount":{"minor":1000,"currency":"EUR","known":true},"created_at":"2026-12-25T20:45:47Z"}],"class":"converged","code":"effect-confirmed"}}', '9101f2a3b856771f1652a67798d7c15aa4f19628227d49be59f516a6ab891180');
INSERT INTO reprise.journal VALUES (24, '2026-12-25 20:45:47.952098+00', 6, 'postgres', 'run-finished', '', '', '{"seq":24,"time":"2026-12-25T20:45:47.952098Z","event":"run-finished","run":"6","command":"replay","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '5aaf40f23a1d99434ada2814f46f39035ee9476c22f834ae8aa4ef8b36de3718');
INSERT INTO reprise.journal VALUES (25, '2026-12-25 20:45:48.056335+00', 7, 'postgres', 'run-started', '', '', '{"seq":25,"time":"2026-12-25T20:45:48.056335Z","event":"run-started","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '015d8ebcbd1e68fc35aeef5afb3194061795af5bac4ad0553e3bf8ebf0101387');
INSERT INTO reprise.journal VALUES (26, '2026-12-25 20:45:48.065646+00', 7, 'postgres', 'claimed', 'payments', 'pay-4', '{"seq":26,"time":"2026-12-25T20:45:48.065646Z","event":"claimed","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-4","attempt":6,"reference":"CMD-4","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","detail":"record the decision abandon, set failed_final, archive and remove 1 message","decision":{"decision":"abandon"},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#4"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":null,"archive":["5dbeb0d51f2708ebd931da88a4c978364ae2914765b4e2dcf08ce14b36d04f09"]}', 'bc27c6d2ba5cd7a28e48f195d0f82dfa5b38304065f095674b40225606613288');
INSERT INTO reprise.journal VALUES (27, '2026-12-25 20:45:48.085409+00', 7, 'postgres', 'settled', 'payments', 'pay-4', '{"seq":27,"time":"2026-12-25T20:45:48.085409Z","event":"settled","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"payments","key":"pay-4","attempt":6,"reference":"CMD-4","amount":"10.00","currency":"EUR","action":"decide","class":"replayable","code":"effect-absent","outcome":"succeeded","detail":"record the decision abandon, set failed_final, archive and remove 1 message","decision":{"decision":"abandon"},"before":{"state":"unknown","stored_state":"unknown","failed_messages":["messenger_messages#4"],"evidence":"absent","class":"replayable","code":"effect-absent"},"after":{"state":"failed_final","stored_state":"failed_final","failed_messages":[],"evidence":"absent","class":"to-fix","code":"final-error"}}', '515016d788c95557de4c4c61503c482a506cbd58d5d69da7eb1c4bda25713435');
INSERT INTO reprise.journal VALUES (28, '2026-12-25 20:45:48.086236+00', 7, 'postgres', 'run-finished', '', '', '{"seq":28,"time":"2026-12-25T20:45:48.086236Z","event":"run-finished","run":"7","command":"arbitrate","author":"operator","role":"postgres","host":"vm","reason":"the outage is over","flow":"","key":"","before":null,"after":null}', '6712ebb0fde0c2520843e9250659b7ac5b39d1f87e0b3c4dc6aa62200a4fe310');
INSERT INTO reprise.journal VALUES (29, '2026-12-25 20:45:48.41993+00', 8, 'postgres', 'run-started', '', '', '{"seq":29,"time":"2026-12-25T20:45:48.41993Z","event":"run-started","run":"8","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","before":null,"after":null}', '51bab8b36f1f0cbf87b75c054c43d063606a2d26b3c988560cf9af6b5ca39002');
INSERT INTO reprise.journal VALUES (30, '2026-12-25 20:45:48.432276+00', 8, 'postgres', 'approved', '', '', '{"seq":30,"time":"2026-12-25T20:45:48.432276Z","event":"approved","run":"8","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","detail":"plan 68ae3ed914218304cc9322e4ab0fdfd39ab6802ac1af124a548c5c501a6d76f3: 2 dossiers, 20.00 EUR","before":null,"after":null}', 'c3deac0e40584cf76b8c46be201681fcb7363bd5ab5b59b318aac6a4e4ab06ab');
INSERT INTO reprise.journal VALUES (31, '2026-12-25 20:45:48.433773+00', 8, 'postgres', 'run-finished', '', '', '{"seq":31,"time":"2026-12-25T20:45:48.433773Z","event":"run-finished","run":"8","command":"approve","author":"operator","role":"postgres","host":"vm","reason":"read twice","flow":"","key":"","before":null,"after":null}', 'e1397fd7fc3955ef1778a9c8b99bf330e9ecdc79cc24e357a00f0d2ab57315d7');


INSERT INTO reprise.migrations VALUES (1, 0, true, '2026-12-25 20:45:47.125347');
INSERT INTO reprise.migrations VALUES (2, 1, true, '2026-12-25 20:45:47.133836');


INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (1, 'reconcile', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.354841+00', '2026-12-25 20:45:47.375567+00', '{"after": [], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (2, 'rollback', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.470144+00', '2026-12-25 20:45:47.50948+00', '{"after": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (3, 'reconcile', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.62231+00', '2026-12-25 20:45:47.660991+00', '{"after": [], "before": [{"code": "effect-confirmed", "flow": "payments", "class": "converged", "count": 2, "amounts": {"EUR": "20.00"}, "waiting": false}], "outcomes": {"succeeded": 2}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (4, 'halt', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.733521+00', '2026-12-25 20:45:47.745239+00', '{"after": [], "before": [], "outcomes": {}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (5, 'unhalt', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.800743+00', '2026-12-25 20:45:47.813838+00', '{"after": [], "before": [], "outcomes": {}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (6, 'replay', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:47.908171+00', '2026-12-25 20:45:47.95196+00', '{"after": [], "before": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (7, 'arbitrate', 'operator', 'postgres', 'vm', 'the outage is over', '2026-12-25 20:45:48.04905+00', '2026-12-25 20:45:48.086131+00', '{"after": [], "before": [{"code": "effect-absent", "flow": "payments", "class": "replayable", "count": 1, "amounts": {"EUR": "10.00"}, "waiting": false}], "outcomes": {"succeeded": 1}}');
INSERT INTO reprise.runs OVERRIDING SYSTEM VALUE VALUES (8, 'approve', 'operator', 'postgres', 'vm', 'read twice', '2026-12-25 20:45:48.413293+00', '2026-12-25 20:45:48.433672+00', '{"after": [], "before": [], "outcomes": {}}');


INSERT INTO reprise_kit.aggregates VALUES ('CMD-1', 3, 'delivered', '2026-12-25 20:45:48.199971+00');


INSERT INTO reprise_kit.history VALUES ('CMD-1', 3, 'delivered', NULL, true, '2026-12-25 20:45:48.210507+00');


INSERT INTO reprise_kit.inbox_messages VALUES ('mailer', 'm-1', '"sent"', 0, '2026-12-25 20:45:48.199971+00');


INSERT INTO reprise_kit.intentions VALUES ('shop', 'stock-1', 'f1', 'succeeded', 'e2f28f06-5c18-4adc-a288-9702a4740ad5', NULL, 'stock-1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"left": 4}', NULL, NULL, NULL, 1, 0, NULL, 0, 0, '2026-12-25 20:45:48.199971+00', '2026-12-25 20:45:48.208128+00');
INSERT INTO reprise_kit.intentions VALUES ('shop', 'stock-2', 'f2', 'unknown', '4630cf28-2557-4aa8-87ce-679d14fe198e', NULL, 'stock-2', NULL, NULL, NULL, '{"sku": 2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0, NULL, 0, 0, '2026-12-25 20:45:48.199971+00', '2026-12-25 20:45:48.208675+00');


INSERT INTO reprise_kit.migrations VALUES (1, 0, true, '2026-12-25 20:45:47.204124');
INSERT INTO reprise_kit.migrations VALUES (2, 1, true, '2026-12-25 20:45:47.22387');
INSERT INTO reprise_kit.migrations VALUES (3, 2, true, '2026-12-25 20:45:47.232224');
INSERT INTO reprise_kit.migrations VALUES (4, 3, true, '2026-12-25 20:45:47.237986');


INSERT INTO reprise_kit.outbox OVERRIDING SYSTEM VALUE VALUES (1, 'event-1', '', 'order.paid', 'CMD-1', 1, '{"order": "CMD-1"}', NULL, NULL, 'pending', '2026-12-25 20:45:48.199971+00', 0, NULL, NULL, '2026-12-25 20:45:48.199971+00', '2026-12-25 20:45:48.199971+00');


INSERT INTO reprise_kit.outbox_sequences VALUES ('CMD-1', '', 1);


INSERT INTO reprise_kit.webhooks VALUES ('carrier:parcel-1', 'carrier', 'parcel-1', '\x7b226964223a202270617263656c2d31222c20226f72646572223a2022434d442d31227d', '438525b0b296aafd8d4810cb0dda4f7e1bac986eab6d6b7931d40d597adbdf58', '438525b0b296aafd8d4810cb0dda4f7e1bac986eab6d6b7931d40d597adbdf58', 'application/json', '{"reference": "CMD-1"}', '9ffabb15d1b8', NULL, NULL, 'CMD-1', NULL, NULL, NULL, 0, 0, NULL, '2026-12-25 20:45:48.160296+00');


SELECT pg_catalog.setval('public.messenger_messages_id_seq', 6, true);


SELECT pg_catalog.setval('reprise.attempts_id_seq', 6, true);


SELECT pg_catalog.setval('reprise.migrations_id_seq', 2, true);


SELECT pg_catalog.setval('reprise.runs_id_seq', 8, true);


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


CREATE INDEX attempts_by_run ON reprise.attempts USING btree (run);


CREATE UNIQUE INDEX attempts_one_open_per_dossier ON reprise.attempts USING btree (flow, scope, key, row_name) WHERE (outcome IS NULL);


CREATE INDEX attempts_unfinished ON reprise.attempts USING btree (flow, key) WHERE unfinished;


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


CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.attempts FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER keep_rows BEFORE DELETE OR TRUNCATE ON reprise.runs FOR EACH STATEMENT EXECUTE FUNCTION reprise.refuse_change();


CREATE TRIGGER own_role AFTER INSERT ON reprise.approvals REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION reprise.require_own_role();


CREATE TRIGGER own_role AFTER INSERT ON reprise.journal REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION reprise.require_own_role();


ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_order_ref_fkey FOREIGN KEY (order_ref) REFERENCES public.orders(ref);


