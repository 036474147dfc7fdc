// Loaded before Medusa. It keeps every connection on this machine, and points Stripe's client at the simulator.
const Module = require("node:module")
const net = require("node:net")

const connect = net.Socket.prototype.connect
net.Socket.prototype.connect = function (...args) {
  // Node passes its own calls as one array. Others give options, a path, or a port and a host.
  const [first, second] = Array.isArray(args[0]) ? args[0] : args
  const host = (typeof first === "object" ? first.host : typeof second === "string" && second) || "localhost"
  if (!["127.0.0.1", "::1", "localhost"].includes(host)) {
    throw new Error(`refused a connection to ${host}, which is not loopback`)
  }
  return connect.apply(this, args)
}

// Medusa gives Stripe's constructor only a key, so the host has to be set here.
const load = Module._load
Module._load = function (name, ...rest) {
  const loaded = load.call(this, name, ...rest)
  if (name !== "stripe") {
    return loaded
  }
  const { hostname, port } = new URL(process.env.STRIPE_URL)
  return new Proxy(loaded, {
    construct: (Stripe, [key, options]) =>
      new Stripe(key, { ...options, protocol: "http", host: hostname, port, telemetry: false }),
  })
}
