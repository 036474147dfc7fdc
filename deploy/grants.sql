-- Three roles with the least that each needs. Edit the three lists, then run this as the tables' owner,
-- with the right to create roles, after "reprise migrate" and again after each upgrade:
--
--     psql "$DATABASE_URL" -f deploy/grants.sql
--     psql "$DATABASE_URL" -c "CREATE ROLE alice LOGIN IN ROLE reprise_operator"
--
-- Give each person a login of their own: the journal names it, and an approval needs a second one.
-- With a separate journal, run it there too, with the lists emptied ('{}').
DO $$
DECLARE
    -- The tables under "intentions". Leave out the kit's.
    intentions regclass[] := '{idempotency_keys}';
    -- The tables under "queues", failed and live.
    queues regclass[] := '{messenger_messages}';
    -- The tables that the statements under "writes" and "on_rollback" change.
    written regclass[] := '{orders, receipts}';
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['reprise_viewer', 'reprise_operator', 'reprise_serve'] LOOP
        IF to_regrole(name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I', name);
        END IF;
    END LOOP;
    -- A viewer runs preview, show, status, doctor, runs and audit. The other two see what a viewer sees.
    GRANT reprise_viewer TO reprise_operator, reprise_serve;

    FOREACH name IN ARRAY (intentions || queues)::text[] LOOP
        EXECUTE format('GRANT SELECT ON %s TO reprise_viewer', name);
        EXECUTE format('GRANT UPDATE ON %s TO reprise_operator, reprise_serve', name);
    END LOOP;
    -- serve inserts into a queue only to put back a failed message, when it settles a replay that died.
    FOREACH name IN ARRAY queues::text[] LOOP
        EXECUTE format('GRANT INSERT, DELETE ON %s TO reprise_operator, reprise_serve', name);
    END LOOP;
    FOREACH name IN ARRAY written::text[] LOOP
        EXECUTE format('GRANT SELECT, INSERT, UPDATE ON %s TO reprise_operator, reprise_serve', name);
        EXECUTE format('GRANT DELETE ON %s TO reprise_operator', name);
    END LOOP;
    FOR name IN SELECT pg_get_serial_sequence(attrelid::regclass::text, attname) FROM pg_attribute
                WHERE attrelid = ANY (queues || written) AND atthasdef AND NOT attisdropped LOOP
        CONTINUE WHEN name IS NULL;
        EXECUTE format('GRANT USAGE ON SEQUENCE %s TO reprise_operator, reprise_serve', name);
    END LOOP;

    IF to_regnamespace('reprise') IS NOT NULL THEN
        GRANT USAGE ON SCHEMA reprise TO reprise_viewer;
        GRANT SELECT ON ALL TABLES IN SCHEMA reprise TO reprise_viewer;
        GRANT INSERT ON reprise.journal, reprise.archive TO reprise_operator, reprise_serve;
        GRANT INSERT, UPDATE ON reprise.passes TO reprise_operator, reprise_serve;
        -- Only the columns that finish a run and settle an attempt. Triggers then freeze the row.
        REVOKE UPDATE ON reprise.runs, reprise.attempts FROM reprise_operator, reprise_serve;
        GRANT INSERT, UPDATE (finished_at, report) ON reprise.runs TO reprise_operator, reprise_serve;
        GRANT INSERT, UPDATE (holder, intent, sent_at, outcome, result, external_id, settled_at, unfinished)
            ON reprise.attempts TO reprise_operator, reprise_serve;
        GRANT INSERT, DELETE, UPDATE (owed_by) ON reprise.collected TO reprise_operator, reprise_serve;
        GRANT INSERT, DELETE ON reprise.collections TO reprise_operator, reprise_serve;
        GRANT INSERT ON reprise.halts, reprise.approvals TO reprise_operator;
        GRANT DELETE ON reprise.archive TO reprise_operator; -- purge
        GRANT INSERT, UPDATE ON reprise.look_ups, reprise.rates, reprise.alerts TO reprise_serve;
        GRANT DELETE ON reprise.look_ups TO reprise_serve;
    END IF;

    IF to_regnamespace('reprise_river') IS NOT NULL THEN
        GRANT USAGE ON SCHEMA reprise_river TO reprise_serve;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA reprise_river TO reprise_serve;
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA reprise_river TO reprise_serve;
    END IF;

    IF to_regnamespace('reprise_kit') IS NOT NULL THEN
        GRANT USAGE ON SCHEMA reprise_kit TO reprise_viewer;
        GRANT SELECT ON ALL TABLES IN SCHEMA reprise_kit TO reprise_viewer;
        GRANT UPDATE ON reprise_kit.intentions, reprise_kit.webhooks TO reprise_operator, reprise_serve;
        -- A statement under "writes" may publish an event.
        GRANT INSERT, UPDATE ON reprise_kit.outbox, reprise_kit.outbox_sequences TO reprise_operator, reprise_serve;
        GRANT INSERT ON reprise_kit.webhooks TO reprise_serve;
        GRANT DELETE ON reprise_kit.intentions TO reprise_operator; -- purge
    END IF;
END $$;
