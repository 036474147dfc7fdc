// A shop on BullMQ: "node app.js dispatch" queues its unpaid orders, and "node app.js work SECONDS" charges them.
// The environment names the version of BullMQ, Redis, the database and the provider.
const {Queue, Worker} = require(process.env.APP_BULLMQ);
const Redis = require('ioredis');
const {Pool} = require('pg');

const env = process.env;
const db = new Pool({host: env.DB_SOCKET, database: env.DB_NAME, user: env.DB_USER});
const connection = new Redis(env.REDIS_URL, {maxRetriesPerRequest: null});

const record = `UPDATE idempotency_keys SET status = $2, psp_id = $3, updated_at = now() AT TIME ZONE 'UTC'
  WHERE idempotency_key = $1`;

async function callProvider({key, order, amount, currency}) {
  const response = await fetch(`${env.PROVIDER_URL}/v1/payment_intents`, {
    method: 'POST',
    headers: {'Authorization': `Bearer ${env.PROVIDER_KEY}`, 'Idempotency-Key': key},
    body: new URLSearchParams({amount, 'currency': currency.toLowerCase(), 'confirm': 'true', 'metadata[order]': order}),
  });
  const reply = await response.json();
  if (reply.status !== 'succeeded') {
    throw new Error(`The provider answered ${response.status}`);
  }
  return reply.id;
}

async function charge({data}) {
  const known = await db.query('SELECT status FROM idempotency_keys WHERE idempotency_key = $1', [data.key]);
  if (known.rows[0].status === 'succeeded') {
    return;
  }
  await db.query(record, [data.key, 'in_progress', null]);
  let id;
  try {
    id = await callProvider(data);
  } catch (error) {
    await db.query(record, [data.key, 'unknown', null]);
    throw error;
  }
  await db.query(`WITH paid AS (UPDATE orders SET paid = true WHERE ref = $4) ${record}`, [data.key, 'succeeded', id, data.order]);
}

async function dispatch() {
  const unpaid = await db.query(`SELECT idempotency_key AS key, order_ref AS order, amount_cents::int AS amount, currency
    FROM idempotency_keys JOIN orders ON ref = order_ref WHERE NOT paid ORDER BY order_ref`);
  const queue = new Queue('payments', {connection});
  await queue.waitUntilReady();
  for (const data of unpaid.rows) {
    await queue.add('chargeOrder', data, {attempts: 2});
  }
  process.exit(0);
}

function work(seconds) {
  const worker = new Worker('payments', charge, {connection});
  const stop = () => worker.close().then(() => process.exit(0));
  process.on('SIGTERM', stop);
  setTimeout(stop, seconds * 1000);
}

if (process.argv[2] === 'dispatch') {
  dispatch();
} else {
  work(Number(process.argv[3]));
}
