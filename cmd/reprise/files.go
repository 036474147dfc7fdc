package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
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
