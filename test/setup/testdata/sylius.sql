CREATE TABLE sylius_gateway_config (id int PRIMARY KEY, gateway_name varchar(255), factory_name varchar(255), config json);
CREATE TABLE sylius_payment_method (id int PRIMARY KEY, gateway_config_id int, code varchar(255));
CREATE TABLE sylius_payment (id int PRIMARY KEY, method_id int, order_id int, currency_code varchar(3) DEFAULT 'EUR',
  amount int DEFAULT 4990, state varchar(255), details json, created_at $DATETIME, updated_at $DATETIME);
CREATE TABLE sylius_payment_request (hash $UUID PRIMARY KEY, method_id int, payment_id int, state varchar(255),
  action varchar(255), payload text, response_data json, created_at $DATETIME DEFAULT '$TRIED',
  updated_at $DATETIME DEFAULT '$TRIED');
CREATE TABLE messenger_messages (id $SERIAL PRIMARY KEY, body text, headers varchar(255) DEFAULT '[]', queue_name varchar(190),
  created_at $DATETIME DEFAULT '$TRIED', available_at $DATETIME DEFAULT '$TRIED', delivered_at $DATETIME);
INSERT INTO sylius_gateway_config (id, factory_name) VALUES (1, 'stripe_checkout'), (2, 'stripe_web_elements'), (3, 'offline');
INSERT INTO sylius_payment_method (id, gateway_config_id) VALUES (1, 1), (2, 2), (3, 3)
