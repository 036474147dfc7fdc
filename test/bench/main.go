// Command bench runs reprise's binary beside its peers, on the same rows, and prints a Markdown table.
// It checks every result, so a fast wrong answer ends it. See docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// A row is one piece of work, which gives one or more lines of the table.
type row struct {
	name string
	run  func(*lab) error
}

var rows = []row{
	{"symfony", previewSymfony},
	{"laravel", previewLaravel},
	{"million", previewMillion},
	{"dense", requestsDense},
	{"sparse", requestsSparse},
	{"slow", slowProvider},
	{"replay", replayOutage},
	{"backlog", replayInBacklog},
	{"aggregate", replayInAggregate},
	{"reconcile", reconcileOutage},
	{"history", previewHistory},
	{"show", showClosed},
	{"desk", deskPages},
}

type options struct {
	rows   []string
	scale  float64
	repeat int
	binary string
}

func main() {
	var o options
	names := flag.String("rows", strings.Join(rowNames(), ","), "rows to run")
	flag.Float64Var(&o.scale, "scale", 1, "multiplies every size; targets are judged only at 1")
	flag.IntVar(&o.repeat, "repeat", 3, "runs of each command that changes nothing; the median time and the highest memory count")
	flag.StringVar(&o.binary, "binary", "", "the reprise to measure (default: built from this checkout)")
	flag.Parse()
	o.rows = strings.Split(*names, ",")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func rowNames() []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func run(ctx context.Context, o options, out io.Writer) error {
	for _, name := range o.rows {
		if !slices.Contains(rowNames(), name) {
			return fmt.Errorf("there is no row %q; choose among %s", name, strings.Join(rowNames(), ", "))
		}
	}
	if !(o.scale > 0 && o.scale <= 1) || o.repeat < 1 {
		return fmt.Errorf("-scale is above 0 and at most 1, and -repeat at least 1; they are %v and %d", o.scale, o.repeat)
	}
	l, err := openLab(ctx, o, out)
	if err != nil {
		return err
	}
	defer l.close()
	if err := l.printHeading(); err != nil {
		return err
	}
	for _, r := range rows {
		if !slices.Contains(o.rows, r.name) {
			continue
		}
		log.Printf("%s (load average %s)", r.name, loadAverage())
		if err := r.run(l); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	_, err = fmt.Fprintf(out, "\nLoad average at the end: %s.\n", loadAverage())
	return err
}
