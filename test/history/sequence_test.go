package history

import (
	"math/rand/v2"
	"slices"
	"time"
)

type dice struct{ *rand.Rand }

func newDice(seed, stream int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), uint64(stream)))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A sequence is a shop and what happens to it.
type sequence struct {
	shop  shop
	steps []step
}

// An outcome is what came of playing a sequence.
type outcome struct {
	sequence
	story  []string
	broken *violation // nil if every promise held
	counts counts
}

// weightedEvents lists each event as many times as its weight.
var weightedEvents = func() (all []*event) {
	for _, e := range slices.Concat(shopEvents, commands, decisions) {
		all = append(all, slices.Repeat([]*event{e}, e.weight)...)
	}
	return all
}()

const minSteps, maxSteps = 3, 8

// explore draws each step from what is possible after the ones before.
func (s *stage) explore(of shop, d dice) outcome {
	length := minSteps + d.IntN(maxSteps-minSteps+1)
	return s.play(of, func(w *world, played int) (step, bool) {
		if played == length {
			return step{}, false
		}
		for {
			next := drawStep(d, played == 0)
			o := w.orders[next.order]
			isIdle := next.event.worthwhile != nil && !next.event.worthwhile(w, o)
			if (!isIdle || d.oneIn(8)) && next.event.possible(w, o) {
				return next, true
			}
		}
	})
}

func drawStep(d dice, first bool) step {
	// Most steps concern one order, since faults hide in long stories.
	s := step{wait: pick(d, waits...), event: pick(d, weightedEvents...), order: pick(d, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2)}
	if first {
		s.order = 0
		s.event = firstTry
		if d.oneIn(10) {
			s.event = paysAnotherWay
		}
	}
	if s.event.interruptible && s.wait < quietPeriod && !d.oneIn(4) {
		// A command that comes within the quiet period seldom does anything.
		s.wait = pick(d, 7*time.Minute, 20*time.Minute)
	}
	if s.event.fates != nil {
		s.fate = pick(d, s.event.fates...)
	}
	if s.event.interruptible && d.oneIn(3) {
		s.meanwhile = pick(d, interruptions...)
		s.atRequest = 1 + d.IntN(6)
	}
	return s
}

// repeat plays given steps.
func (s *stage) repeat(given sequence) outcome {
	return s.play(given.shop, func(_ *world, played int) (step, bool) {
		if played == len(given.steps) {
			return step{}, false
		}
		return given.steps[played], true
	})
}

// play takes steps from next until it has no more, or a promise is broken.
func (s *stage) play(of shop, next func(w *world, played int) (step, bool)) outcome {
	result := outcome{sequence: sequence{shop: of}}
	w, err := newWorld(s, of)
	if err != nil {
		result.broken = &violation{noErrors, err.Error()}
		return result
	}
	defer w.close()
	for w.broken == nil {
		drawn, more := next(w, len(result.steps))
		if !more {
			w.conclude()
			break
		}
		result.steps = append(result.steps, drawn)
		w.take(drawn)
	}
	result.story = w.story
	result.broken = w.broken
	result.counts = w.counts
	return result
}

func (w *world) take(s step) {
	o := w.orders[s.order]
	w.pass(s.wait)
	if !s.event.possible(w, o) {
		w.tell("%7s pass", s.wait)
		return
	}
	w.tell("%s", s.describe(o.key))
	w.counts["steps"]++
	w.running = &s
	w.requests = 0
	s.event.happen(w, o, s)
	w.running = nil
	w.checkRows()
	w.checkVerdicts(o)
}

// shrink returns a sequence that breaks the same promise, and from which no step, wait or trait can be taken away.
func (s *stage) shrink(failed outcome) outcome {
	for shrunk := true; shrunk; {
		shrunk = false
		for _, candidate := range simpler(failed.sequence) {
			tried := s.repeat(candidate)
			if tried.broken != nil && tried.broken.promise == failed.broken.promise {
				failed = tried
				shrunk = true
				break
			}
		}
	}
	return failed
}

func simpler(than sequence) []sequence {
	var candidates []sequence
	withStep := func(n int, replacement ...step) {
		steps := slices.Concat(than.steps[:n], replacement, than.steps[n+1:])
		candidates = append(candidates, sequence{than.shop, steps})
	}
	for n := range than.steps {
		withStep(n)
	}
	for n, s := range than.steps {
		if s.meanwhile != nil {
			calm := s
			calm.meanwhile = nil
			withStep(n, calm)
		}
		for _, wait := range []time.Duration{waits[0], 20 * time.Minute} {
			if s.wait > wait {
				sooner := s
				sooner.wait = wait
				withStep(n, sooner)
			}
		}
	}
	for _, t := range than.shop.traits {
		if plainer := than.shop.without(t); plainer.isPossible() {
			candidates = append(candidates, sequence{plainer, than.steps})
		}
	}
	return candidates
}
