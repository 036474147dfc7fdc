// Package history tests reprise on random sequences of what can happen to a few orders over some days: failed tries,
// late effects, refunds, outages, commands, decisions and purges. It calls internal/ops, on a real PostgreSQL,
// with a clock that it moves.
//
// The model knows the truth about each order and what its owner wants. It shares no code with internal/classify,
// and never predicts a verdict: it only says when a promise is broken.
//
//   - A shop is one way of keeping records and of configuring reprise (shop_test.go).
//   - A lane is one provider and one kind of effect (lanes_test.go).
//   - A stage is the database and the servers that one sequence after another uses (stage_test.go).
//   - A world is the model of one sequence (world_test.go), with its application (application_test.go).
//   - A step is one event (steps_test.go); the promises are checked after each (promises_test.go).
package history
