# A shop on Sidekiq: "ruby app.rb dispatch" queues its unpaid orders, and "ruby app.rb work SECONDS" charges them.
# The environment names Redis, the database and the provider.
require 'json'
require 'net/http'
require 'pg'
require 'sidekiq/cli' if ARGV[0] == 'work'
require 'sidekiq'

def db
  Thread.current[:db] ||= PG.connect(host: ENV['DB_SOCKET'], dbname: ENV['DB_NAME'], user: ENV['DB_USER'])
end

class ChargeOrderJob
  include Sidekiq::Worker
  # Sidekiq's first retry comes after 15 seconds at the least.
  sidekiq_options queue: 'payments', retry: 0

  def perform(key, order, amount, currency)
    return if db.exec_params('SELECT status FROM idempotency_keys WHERE idempotency_key = $1', [key]).getvalue(0, 0) == 'succeeded'

    record(key, 'in_progress')
    begin
      id = call_provider(key, 'amount' => amount, 'currency' => currency.downcase, 'confirm' => 'true', 'metadata[order]' => order)
    rescue StandardError
      record(key, 'unknown')
      raise
    end
    db.transaction do
      record(key, 'succeeded', id)
      db.exec_params('UPDATE orders SET paid = true WHERE ref = $1', [order])
    end
  end

  private

  def call_provider(key, form)
    headers = { 'Authorization' => "Bearer #{ENV['PROVIDER_KEY']}", 'Idempotency-Key' => key }
    response = Net::HTTP.post(URI("#{ENV['PROVIDER_URL']}/v1/payment_intents"), URI.encode_www_form(form), headers)
    reply = JSON.parse(response.body)
    raise IOError, "The provider answered #{response.code}" unless reply['status'] == 'succeeded'

    reply['id']
  end

  def record(key, status, id = nil)
    db.exec_params(<<~SQL, [key, status, id])
      UPDATE idempotency_keys SET status = $2, psp_id = $3, updated_at = now() AT TIME ZONE 'UTC' WHERE idempotency_key = $1
    SQL
  end
end

if ARGV[0] == 'dispatch'
  unpaid = db.exec(<<~SQL)
    SELECT idempotency_key, order_ref, amount_cents, currency FROM idempotency_keys JOIN orders ON ref = order_ref
    WHERE NOT paid ORDER BY order_ref
  SQL
  unpaid.each_row { |key, order, amount, currency| ChargeOrderJob.perform_async(key, order, amount.to_i, currency) }
else
  lifetime = ARGV[1].to_i
  Thread.new do
    sleep lifetime
    Process.kill('TERM', Process.pid)
  end
  # Sidekiq requires the application's file, which is this one.
  $LOADED_FEATURES << File.expand_path(__FILE__)
  Sidekiq::CLI.instance.parse(['-r', File.expand_path(__FILE__), '-q', 'payments', '-c', '2'])
  Sidekiq::CLI.instance.run
end
