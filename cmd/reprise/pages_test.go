package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/reconcile"
)

const repository = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(repository, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// manual names every Markdown file that a user may read.
func manual(t *testing.T) []string {
	var names []string
	err := fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !slices.Contains([]string{"docs", "examples", "deploy"}, strings.Split(name, "/")[0]):
			return fs.SkipDir
		case strings.HasSuffix(name, ".md"):
			names = append(names, name)
		}
		return nil
	})
	if err != nil || len(names) < len(classify.Table()) {
		t.Fatalf("found %d pages: %v", len(names), err)
	}
	return names
}

// excerpt is what the tests check of a page.
type excerpt struct {
	links, anchors, spans []string
	blocks                []block
}

type block struct{ language, text string }

func parsePage(markdown string) (e excerpt) {
	source := []byte(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			e.links = append(e.links, string(node.Destination))
		case *ast.Image:
			e.links = append(e.links, string(node.Destination))
		case *ast.Heading:
			e.anchors = append(e.anchors, anchorOf(string(node.Lines().Value(source))))
		case *ast.FencedCodeBlock:
			e.blocks = append(e.blocks, block{string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeBlock:
			e.blocks = append(e.blocks, block{"", string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			var span []byte
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				span = append(span, child.(*ast.Text).Value(source)...)
			}
			e.spans = append(e.spans, oneLine(string(span)))
		}
		return ast.WalkContinue, nil
	})
	return e
}

func TestRelativeLinksResolve(t *testing.T) {
	for _, name := range manual(t) {
		for _, link := range parsePage(read(t, name)).links {
			if strings.Contains(link, ":") {
				continue
			}
			target, anchor, _ := strings.Cut(link, "#")
			if target == "" {
				target = filepath.Base(name)
			}
			target = filepath.Join(filepath.Dir(name), target)
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link)
			} else if anchor != "" && strings.HasSuffix(target, ".md") && !slices.Contains(parsePage(read(t, target)).anchors, anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, link)
			}
		}
	}
}

func TestEachCodeAndIncidentHasItsRunbook(t *testing.T) {
	for _, name := range append(words(codes()), runbooks.Incidents...) {
		page, err := findRunbook(name)
		if err != nil {
			t.Error(err)
			continue
		}
		if gist := classify.Gist(dossier.Code(name)); gist != "" && page.Title != gist {
			t.Errorf("%s is titled %q, and preview calls it %q", name, page.Title, gist)
		}
		for _, part := range []string{"**Owner:**", "**Threshold:**", "**Rollback:**", "## Meaning", "## Impact", "## Diagnosis",
			"## Mitigation", "## Do not", "## Verify", "```sh\nreprise "} {
			if !strings.Contains(page.Markdown, part) {
				t.Errorf("%s lacks %q", name, part)
			}
		}
	}
}

func TestTheClassificationPageFollowsTheTable(t *testing.T) {
	page := read(t, "docs/classification.md")
	var want []string
	for _, row := range classify.Table() {
		class := string(row.Class)
		if row.Waits {
			class += ", waits"
		}
		want = append(want, "| [`"+string(row.Code)+"`](runbooks/"+string(row.Code)+".md) | "+class+" |")
	}
	if got := regexp.MustCompile("(?m)^\\| \\[`[^|]+\\|[^|]+\\|").FindAllString(page, -1); !slices.Equal(got, want) {
		t.Errorf("its rows start\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for _, ruling := range reconcile.Rulings {
		if _, decisions, _ := strings.Cut(page, "## Decisions"); !strings.Contains(decisions, "\n| `"+string(ruling)+"` |") {
			t.Errorf("it has no row for the decision %s", ruling)
		}
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	if read(t, "docs/cli.md") != reference(pristine()) {
		t.Error("docs/cli.md has drifted; run: go run ./cmd/reprise docs --markdown docs/cli.md")
	}
}

func TestEachCommandHasAManPage(t *testing.T) {
	folder := t.TempDir()
	if err := writeMan(pristine(), folder); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range commandsOf(pristine()) {
		page, err := os.ReadFile(filepath.Join(folder, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		if cmd.IsAvailableCommand() && !strings.Contains(string(page), ".SH EXAMPLE") {
			t.Errorf("%s has no man page with examples (%v)", cmd.CommandPath(), err)
		}
	}
}
