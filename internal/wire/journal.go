package wire

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/sqldb"
)

// embeddedFolder is where "journal: embedded" keeps its data, beside the configuration.
const embeddedFolder = "reprise-journal"

// openJournal prepares the journal's pool, if there is one. It neither connects nor starts a server.
func (a *App) openJournal() (err error) {
	cfg := a.Config
	word, folder, _ := strings.Cut(cfg.Journal, ":")
	switch url := cmp.Or(cfg.Journal, cfg.Database); {
	case strings.EqualFold(word, "embedded"):
		folder = cmp.Or(strings.TrimSpace(folder), embeddedFolder)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(cfg.Dir, folder)
		}
		a.embedded = pgembed.NewShared(folder)
		a.journal, err = a.embeddedPool(a.embedded)
	case sqldb.DialectOf(url) == sqldb.Postgres:
		a.journal, err = a.opener.OpenPool(url)
	case cfg.Journal != "":
		return a.needsJournal()
	}
	if err != nil {
		return cfg.Source.At("journal").Errorf("%v", err)
	}
	return nil
}

// embeddedPool joins the server at its first connection.
func (a *App) embeddedPool(server *pgembed.Shared) (*pgxpool.Pool, error) {
	config, err := sqldb.PoolConfig(server.URL())
	if err != nil {
		return nil, err
	}
	config.ConnConfig.DialFunc = server.Dial
	config.BeforeConnect = func(ctx context.Context, _ *pgx.ConnConfig) error {
		err := server.Join(ctx, false)
		if errors.Is(err, pgembed.ErrNotCreated) {
			return audit.ErrNotMigrated
		}
		return err
	}
	return a.opener.NewPool(config)
}

// CreateJournal makes the embedded journal's server, if that is the journal. Only migrate calls it.
func (a *App) CreateJournal(ctx context.Context) error {
	if a.embedded == nil {
		return nil
	}
	return a.embedded.Join(ctx, true)
}
