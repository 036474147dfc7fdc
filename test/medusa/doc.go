// Package medusa tests the recipe for Medusa. The tests under the build tag "medusa" install the real server, and
// put it through an outage of the simulated Stripe. docs/medusa.md gives the command and the result.
package medusa
