package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

// checkFiles refuses, before the provider is asked anything, files that could not or must not be written.
func (c *cli) checkFiles(cmd *cobra.Command, flags ...string) error {
	var taken []string
	configuration, _ := os.Stat(c.configPath())
	for _, flag := range slices.DeleteFunc(flags, func(flag string) bool { return !cmd.Flags().Changed(flag) }) {
		path, _ := cmd.Flags().GetString(flag)
		absolute, _ := filepath.Abs(path)
		existing, _ := os.Stat(path)
		folder, err := os.Stat(filepath.Dir(path))
		switch {
		case path == "" || strings.HasPrefix(path, "-") || (existing != nil && existing.IsDir()):
			return usagef("--%s needs the name of a file, and has %q", flag, path)
		case err != nil || !folder.IsDir():
			return usagef("--%s: there is no folder %q; create it, or name another", flag, filepath.Dir(path))
		case os.SameFile(existing, configuration):
			return usagef("--%s would overwrite the configuration; name another file", flag)
		case slices.Contains(taken, absolute):
			return usagef("--%s names the same file as another flag; give each its own", flag)
		}
		taken = append(taken, absolute)
	}
	return nil
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	if err := cmp.Or(write(buffer), buffer.Flush(), file.Close()); err != nil {
		return fmt.Errorf("%s is incomplete: %w", path, err)
	}
	return nil
}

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
