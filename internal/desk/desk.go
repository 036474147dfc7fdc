package desk

import (
	"context"
	"errors"
	"html/template"
	"net"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

const (
	// maxReaders is how many searches and dossier pages read the databases at once.
	maxReaders = 2
	// pagePatience bounds one page's reading, with the wait for its turn.
	pagePatience = 3 * time.Minute
)

// Desk serves the site.
type Desk struct {
	ops       *ops.Ops
	watch     *ops.Watch
	snapshots *snapshots
	pages     *template.Template
	// readers holds a token for each page that is reading the databases.
	readers chan struct{}
}

// New does no I/O. ctx bounds the looks that outlive a request.
func New(ctx context.Context, operations *ops.Ops) *Desk {
	watch := operations.NewWatch()
	zone := report.Zone{Location: operations.Config().Timezone.Location}
	return &Desk{
		ops:       operations,
		watch:     watch,
		snapshots: newSnapshots(ctx, watch, operations.Now, zone),
		pages:     parsePages(zone),
		readers:   make(chan struct{}, maxReaders),
	}
}

// Handler answers those whom access lets in.
func (d *Desk) Handler(access *Access) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", d.overview)
	mux.HandleFunc("GET /dossiers", d.list)
	mux.HandleFunc("GET /dossier", d.reading(d.dossier))
	mux.HandleFunc("GET /search", d.reading(d.search))
	mux.HandleFunc("GET /runs", d.reading(d.runs))
	mux.HandleFunc("GET /runs/{run}", d.reading(d.run))
	mux.HandleFunc("GET /runbooks", d.runbooks)
	mux.HandleFunc("GET /runbooks/{name}", d.runbook)
	mux.HandleFunc("GET /style.css", serveStyle)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		d.problem(w, http.StatusNotFound, "There is no such page.")
	})
	return withHeaders(access.guard(mux))
}

// Serve answers until ctx ends.
func (d *Desk) Serve(ctx context.Context, listener net.Listener, access *Access) error {
	server := &http.Server{
		Handler:           d.Handler(access),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      pagePatience + time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// reading makes a page wait for its turn at the databases, so that a crowd cannot load them.
func (d *Desk) reading(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pagePatience)
		defer cancel()
		select {
		case d.readers <- struct{}{}:
			defer func() { <-d.readers }()
			page(w, r.WithContext(ctx))
		case <-ctx.Done():
			d.problem(w, http.StatusServiceUnavailable, "The desk is busy with other people's pages. Try again in a minute.")
		}
	}
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		// An address can hold a customer's e-mail, and a page their details.
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
