package main

import (
	"errors"
	"os"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

// origin signs a page. A page is still worth having before migrate, or with a role that may not read the journal.
func (c *cli) origin(runs []audit.RunInfo, err error) (report.Origin, error) {
	origin := report.Origin{
		Command: "reprise", Database: c.ops.Sources().Database,
		Author: author(""), Version: currentVersion(), At: c.ops.Now(), Runs: runs, Zone: c.out.Zone,
	}
	for _, arg := range os.Args[1:] {
		origin.Command += " " + report.Quote(arg)
	}
	switch {
	case errors.Is(err, audit.ErrNoAccess):
		origin.Unread = oneLine(err.Error())
	case !errors.Is(err, audit.ErrNotMigrated):
		return origin, err
	}
	return origin, nil
}
