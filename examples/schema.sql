-- The shop's own tables. Run "reprise migrate --kit" first.
CREATE TABLE stock (sku text PRIMARY KEY, quantity integer NOT NULL);

CREATE TABLE orders (
    ref          text PRIMARY KEY,
    sku          text NOT NULL REFERENCES stock,
    amount_minor bigint NOT NULL,
    paid         boolean NOT NULL DEFAULT false,
    status       text NOT NULL DEFAULT 'new'
);

-- What follows from a payment. The shop calls it, and so does reprise when it finds a payment that
-- the shop never heard back about.
CREATE FUNCTION order_paid(order_ref text, correlation_id text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE orders SET paid = true WHERE ref = order_ref AND NOT paid;
    IF FOUND THEN
        PERFORM reprise_kit.publish('order.paid', jsonb_build_object('order', order_ref, 'status', 'paid', 'step', 1),
            aggregate => order_ref, correlation_id => correlation_id);
    END IF;
END $$;

INSERT INTO stock VALUES ('teapot', 100);
INSERT INTO orders (ref, sku, amount_minor) SELECT 'CMD-' || n, 'teapot', 4990 FROM generate_series(1, 20) n;
