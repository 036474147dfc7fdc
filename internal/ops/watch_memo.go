package ops

import (
	"context"
	"maps"
	"time"
)

// turn lets one caller in at a time. Unlike with a mutex, a caller can stop waiting.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) isTaken() bool { return len(t) > 0 }

func (t turn) release() { <-t }

// memo puts one question at a time, and gives its result to all who have the same question within an AnswerLifetime.
type memo[Question comparable, Result any] struct {
	turn    turn
	now     func() time.Time
	results map[Question]dated[Result]
}

type dated[Result any] struct {
	result Result
	at     time.Time
}

func newMemo[Question comparable, Result any](now func() time.Time) *memo[Question, Result] {
	return &memo[Question, Result]{turn: newTurn(), now: now, results: map[Question]dated[Result]{}}
}

// get calls ask unless the result is known. It keeps no error, and nothing that was cut short.
func (m *memo[Question, Result]) get(ctx context.Context, question Question, ask func() (Result, error)) (Result, error) {
	var none Result
	if err := m.turn.take(ctx); err != nil {
		return none, err
	}
	defer m.turn.release()
	now := m.now()
	maps.DeleteFunc(m.results, func(_ Question, known dated[Result]) bool { return now.Sub(known.at) > AnswerLifetime })
	if known, found := m.results[question]; found {
		return known.result, nil
	}
	result, err := ask()
	if err != nil {
		return none, err
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	m.results[question] = dated[Result]{result, now}
	return result, nil
}
