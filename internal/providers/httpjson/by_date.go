package httpjson

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/scan"
)

// pagesJoined bounds the provider's pages that one call of List joins into one.
const pagesJoined = 12

// byDate is the scan.Source of an address with {from}, for one account.
type byDate struct {
	*listing
	account string

	mu sync.Mutex
	// walks holds the lists under way, by the cursor that scan was given. started counts all of them.
	walks   map[string]*walk
	started int
	// dates holds when the objects that can still change were made, since some APIs find an id only within a period.
	dates map[string]int64
}

// walk is the list of one span. It goes back in time, a window at a time.
type walk struct {
	name string
	// from is the span's start, and left is the end of the part that is not listed yet.
	from, left int64
	// window is the list of the current window, which ends at windowEnd. It is nil between two.
	window    *pages
	windowEnd int64
	// seen holds the objects so far, since some APIs write one on several lines.
	seen  map[string]dossier.Effect
	pages int
}

// providerNow is the time on the fastest clock, in seconds.
func (s *byDate) providerNow() int64 { return s.link.Now().Add(max(s.Skew(), 0)).Unix() }

// Check pins the account, by "check" and by the canary.
func (s *byDate) Check(ctx context.Context) error {
	if err := s.checkAccount(ctx); err != nil {
		return err
	}
	if s.Absence == nil || s.Absence.Canary == "" {
		return nil
	}
	created, err := s.findCanary(ctx)
	if err == nil {
		s.canaries[s.account] = created
	}
	return err
}

func (s *byDate) List(ctx context.Context, span scan.Span, cursor string) (scan.Page, error) {
	w := s.resume(span, cursor)
	if w == nil {
		return scan.Page{}, errors.New("a list was continued after its end")
	}
	var page scan.Page
	// scan takes a first page for the account's newest objects, and one window may hold few of them, or none.
	for range pagesJoined {
		if len(page.Effects) >= usualPageSize || w.isDone() {
			break
		}
		if err := s.readPage(ctx, w, &page); err != nil {
			return scan.Page{}, err
		}
	}
	if !w.isDone() {
		page.Next = s.pause(w)
	}
	return page, nil
}

func (w *walk) isDone() bool { return w.window == nil && w.left < w.from }

// resume finds the list that a cursor continues, or starts one. Its end is fixed now, so that pages do not shift.
func (s *byDate) resume(span scan.Span, cursor string) *walk {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cursor != "" {
		w := s.walks[cursor]
		delete(s.walks, cursor)
		return w
	}
	now := s.providerNow()
	// APIs differ on whether the ends of a period belong to it.
	from := span.From - 1
	to := min(span.To, now) + 1
	if a := s.Absence; a != nil {
		// Some turn down a period that starts after what they have to show.
		from = min(from, now-seconds(time.Duration(a.Lag)))
		from -= seconds(time.Duration(a.ReachBack))
		from = max(from, a.Horizon(time.Unix(now, 0)).Unix())
	}
	s.started++
	return &walk{name: strconv.Itoa(s.started), from: max(from, 0), left: to, seen: map[string]dossier.Effect{}}
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

func (s *byDate) pause(w *walk) (cursor string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cursor = w.name + "." + strconv.Itoa(w.pages)
	s.walks[cursor] = w
	return cursor
}

// forgetWalks drops the lists that an earlier look-up left unfinished.
func (s *byDate) forgetWalks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.walks)
}

// openWindow starts the newest window that is not listed yet. Two windows share a second.
func (s *byDate) openWindow(w *walk) {
	start := w.from
	if s.Window != 0 {
		start = max(w.from, w.left-seconds(time.Duration(s.Window)))
	}
	v := values{"account": textValue(s.account)}
	v.setPeriod(start, w.left)
	w.window = s.newPages(v)
	w.windowEnd = w.left
	w.left = start + 1
	if start == w.from {
		w.left = start - 1
	}
}

// readPage adds one of the provider's pages to page.
func (s *byDate) readPage(ctx context.Context, w *walk, page *scan.Page) error {
	if w.window == nil {
		s.openWindow(w)
	}
	items, err := w.window.read(ctx)
	if reply, refused := errors.AsType[*fetch.StatusError](err); refused && reply.Status == http.StatusBadRequest {
		return fmt.Errorf(`%w; if the period holds too many items, lower "window"`, err)
	}
	if err != nil {
		return err
	}
	w.pages++
	// A reply may repeat the end that was asked for. Only an earlier date limits what is covered.
	if until := w.window.until; !until.IsZero() && until.Unix() < w.windowEnd {
		page.Until = earlierOf(page.Until, until)
	}
	if w.window.done {
		w.window = nil
	}
	for _, found := range items {
		object, keep, err := s.take(w, found)
		if err != nil {
			return err
		}
		if keep {
			page.Effects = append(page.Effects, object)
		}
	}
	return nil
}

// take gives the object that an item stands for, if scan should hear of it.
func (s *byDate) take(w *walk, found item) (object dossier.Effect, keep bool, err error) {
	if found.Evidence == providers.Ignored {
		return object, false, nil
	}
	if found.CreatedAt.IsZero() {
		return object, false, fmt.Errorf("an item has no date: %s", found.Status)
	}
	s.chains.note(found)
	if found.Evidence == dossier.Reversed && found.follows != "" && found.Reference == "" {
		return object, false, nil // it tells of its payment, and is not a look-alike of its own
	}
	object = found.Effect
	if earlier, seen := w.seen[object.ID]; seen {
		object = providers.Merge(earlier, object)
	}
	w.seen[object.ID] = object
	if !object.WentThrough() && !object.Final {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dates[object.ID] = object.CreatedAt.Unix()
	}
	return object, true, nil
}

// byDateAndID is a byDate that has "id_url", and so is a scan.Getter.
type byDateAndID struct{ *byDate }

func (s byDateAndID) Get(ctx context.Context, id string) (dossier.Effect, bool, error) {
	return s.byItsID(ctx, id)
}

// byItsID reads one object. If the request needs a period, that is the one in which the object was seen, or the latest.
func (s *byDate) byItsID(ctx context.Context, id string) (dossier.Effect, bool, error) {
	to := s.providerNow() + 1
	s.mu.Lock()
	if created, seen := s.dates[id]; seen {
		to = min(to, created+1)
	}
	s.mu.Unlock()
	var from int64
	if s.Window != 0 {
		from = to - seconds(time.Duration(s.Window))
	}
	v := values{"account": textValue(s.account)}
	v.setPeriod(from, to)
	return s.get(ctx, id, v)
}
