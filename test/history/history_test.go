package history

import (
	"flag"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
)

var (
	sequences = flag.Int("sequences", 300, "how many sequences to play")
	firstSeed = flag.Int("seed", 0, "the seed of the first sequence; the others follow it")
	onlyLane  = flag.String("lane", "", "play only shops on this lane, such as stripe")
	keepGoing = flag.Int("keep-going", 1, "stop after so many sequences have failed")
	stages    = flag.Int("stages", 3, "sequences that are played at once")
	tell      = flag.Bool("tell", false, "print every sequence, and not only those that fail")
)

// seedsPerShop is how many seeds in a row have the same shop, and so share reprise's connections.
const seedsPerShop = 10

func TestHistories(t *testing.T) {
	testkit.NeedsServer(t)
	if *mutate != "" {
		playMutated(t)
		return
	}
	// The heap is small and short-lived, so the default would collect it all the time.
	debug.SetGCPercent(800)
	among := slices.DeleteFunc(slices.Clone(lanes), func(l *lane) bool { return *onlyLane != "" && l.name != *onlyLane })
	if len(among) == 0 {
		t.Fatalf("there is no lane %q", *onlyLane)
	}
	run := &run{t: t, lanes: among, counts: counts{}, reported: map[string]bool{}}
	batches := make(chan []int)
	var playing sync.WaitGroup
	for range min(*stages, *sequences) {
		s := newStage(t)
		playing.Go(func() {
			for seeds := range batches {
				run.play(s, seeds)
			}
		})
	}
	for seeds := range slices.Chunk(seedRange(*firstSeed, *sequences), seedsPerShop) {
		batches <- seeds
	}
	close(batches)
	playing.Wait()
	t.Log(run.counts)
}

func seedRange(first, count int) []int {
	seeds := make([]int, count)
	for n := range seeds {
		seeds[n] = first + n
	}
	return seeds
}

// A run gathers what the stages find.
type run struct {
	t     *testing.T
	lanes []*lane

	mu       sync.Mutex
	counts   counts
	failures int
	reported map[string]bool
}

func (r *run) play(s *stage, seeds []int) {
	for _, seed := range seeds {
		if r.isOver() {
			return
		}
		result := s.explore(r.shopOf(seed), newDice(seed, 2))
		r.count(result)
		if *tell {
			r.t.Logf("seed %d, in %s:\n%s", seed, result.shop, strings.Join(result.story, "\n"))
		}
		if result.broken != nil && r.isFirstOfItsKind(result) {
			r.report(seed, s.shrink(result))
		}
	}
}

func (r *run) shopOf(seed int) shop {
	if m, given := mutations[*shopFor]; given {
		return m.shop
	}
	return drawShop(newDice(seed/seedsPerShop, 1), r.lanes)
}

func (r *run) isOver() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failures >= *keepGoing
}

func (r *run) count(result outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts["sequences"]++
	for name, count := range result.counts {
		r.counts[name] += count
	}
	if result.broken != nil {
		r.counts[string(result.broken.promise)]++
		r.failures++
	}
}

// isFirstOfItsKind keeps a run that goes on from shrinking and printing one fault many times.
func (r *run) isFirstOfItsKind(failed outcome) bool {
	kind := fmt.Sprint(failed.broken.promise, failed.shop)
	r.mu.Lock()
	defer r.mu.Unlock()
	first := !r.reported[kind]
	r.reported[kind] = true
	return first
}

// report prints the cause first.
func (r *run) report(seed int, shortest outcome) {
	again := fmt.Sprintf("go test ./test/history -run Histories -sequences 1 -seed %d", seed)
	if *onlyLane != "" {
		again += " -lane " + *onlyLane
	}
	if *shopFor != "" {
		again = "go test ./test/history -run Histories -mutate " + *shopFor
	}
	r.t.Errorf("%s: %s\nagain: %s\nthe shortest sequence, in %s:\n%s",
		shortest.broken.promise, shortest.broken.detail, again, shortest.shop, strings.Join(shortest.story, "\n"))
}

// counts tallies what was done as well as what was found, so that a run in which nothing happens cannot pass for a proof.
type counts map[string]int

func (c counts) String() string {
	var done, found []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if !slices.Contains(promises, promise(name)) {
			done = append(done, fmt.Sprint(c[name], " ", name))
		}
	}
	for _, p := range promises {
		found = append(found, fmt.Sprint(c[string(p)], " ", p))
	}
	return strings.Join(done, ", ") + "\n" + strings.Join(found, ", ")
}
