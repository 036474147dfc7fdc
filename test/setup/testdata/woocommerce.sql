CREATE TABLE wp_options (option_id bigint unsigned AUTO_INCREMENT PRIMARY KEY, option_name varchar(191) UNIQUE,
  option_value longtext, autoload varchar(20));
CREATE TABLE wp_wc_orders (id bigint unsigned PRIMARY KEY, status varchar(20), currency varchar(10) DEFAULT 'EUR',
  type varchar(20) DEFAULT 'shop_order', tax_amount decimal(26, 8), total_amount decimal(26, 8) DEFAULT 49.9,
  customer_id bigint unsigned, billing_email varchar(320), date_created_gmt datetime DEFAULT '$TRIED',
  date_updated_gmt datetime DEFAULT '$TRIED', parent_order_id bigint unsigned, payment_method varchar(100) DEFAULT 'stripe',
  payment_method_title text, transaction_id varchar(100), ip_address varchar(100), user_agent text, customer_note text);
CREATE TABLE wp_wc_orders_meta (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, order_id bigint unsigned,
  meta_key varchar(255), meta_value text);
CREATE TABLE wp_wc_order_operational_data (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, order_id bigint unsigned UNIQUE,
  created_via varchar(100), order_key varchar(100), date_paid_gmt datetime, date_completed_gmt datetime);
INSERT INTO wp_options (option_name, option_value) VALUES ('siteurl', 'https://shop.example')
