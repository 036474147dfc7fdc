package term

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

// runbookWidth is narrower than the tables' width, because a runbook is prose, often read in a small SSH window.
const runbookWidth = 80

// Runbooks lists the pages: incidents, codes, then alerts.
func (o *Out) Runbooks(pages []runbooks.Page) {
	rows := map[string][][]string{}
	for i, page := range pages {
		row := []string{page.Name, page.Title}
		if rank := classify.Rank(dossier.Code(page.Name)); rank >= 0 {
			row = []string{page.Name, coloured(classify.Table()[rank].Class), page.Title}
		}
		rows[report.RunbookKind(page)] = append(rows[report.RunbookKind(page)], row)
		pages[i].Markdown = ""
	}
	if o.JSON {
		report.RunbooksJSON(o.Stdout, pages...)
		return
	}
	o.Printf("%s · %s\n", Bold("runbooks"), report.Count(len(pages), "page"))
	o.Table([]string{"INCIDENT", ""}, rows[report.KindIncident])
	o.Table([]string{"CODE", "CLASS", ""}, rows[report.KindCode])
	if len(rows[report.KindAlert]) > 0 {
		o.Table([]string{"ALERT", ""}, rows[report.KindAlert])
	}
	o.Commands("reprise explain " + runbooks.Incidents[0])
}

// Runbook prints a page for a terminal, then the commands that open the pages it links to.
func (o *Out) Runbook(page runbooks.Page) {
	if o.JSON {
		report.RunbooksJSON(o.Stdout, page)
		return
	}
	r := &runbook{out: o, source: []byte(page.Markdown)}
	r.blocks(goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(r.source)), "  ", "  ")
	if len(r.related) > 0 {
		o.Printf("\n%s\n", Bold("See also"))
	}
	for _, name := range r.related {
		o.Printf("    reprise explain %s\n", name)
	}
}

// runbook draws one page of Markdown. related gathers the other runbooks that it links to.
type runbook struct {
	out     *Out
	source  []byte
	related []string
}

// blocks prints a node's children. first leads the first line, and rest the others.
func (r *runbook) blocks(parent ast.Node, first, rest string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			if node.Level == 1 {
				r.out.Printf("%s\n\n", Bold(r.inline(node)))
			} else {
				r.out.Printf("\n%s\n", Bold(r.inline(node)))
			}
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for line := range strings.Lines(string(node.Lines().Value(r.source))) {
				r.out.Printf("%s  %s\n", rest, command(strings.TrimRight(line, "\r\n")))
			}
		case *ast.List:
			r.list(node, rest)
		case *table.Table:
			r.table(node)
		case *ast.Blockquote:
			r.blocks(node, first, rest)
		default:
			r.out.Printf("%s\n", foldTo(runbookWidth, r.inline(node), first, rest))
		}
		first = rest
	}
}

func (r *runbook) list(list *ast.List, indent string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprint(number, ". ")
		}
		r.blocks(item, indent+marker, indent+strings.Repeat(" ", len(marker)))
		number++
	}
}

func (r *runbook) table(node ast.Node) {
	var rows [][]string
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, strings.ReplaceAll(r.inline(cell), unbreakableSpace, " "))
		}
		rows = append(rows, cells)
	}
	r.out.Table(rows[0], rows[1:])
}

func (r *runbook) inline(parent ast.Node) string {
	var line strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			line.Write(node.Value(r.source))
			if node.SoftLineBreak() || node.HardLineBreak() {
				line.WriteString(" ")
			}
		case *ast.CodeSpan:
			line.WriteString("`" + strings.Join(strings.Fields(r.inline(node)), unbreakableSpace) + "`")
		case *ast.AutoLink:
			line.Write(node.URL(r.source))
		case *ast.Link:
			line.WriteString(r.inline(node) + r.link(string(node.Destination)))
		default:
			line.WriteString(r.inline(node))
		}
	}
	return line.String()
}

// link says where a link leads, unless that is another runbook, which it notes for the end.
func (r *runbook) link(target string) string {
	file, _, _ := strings.Cut(target, "#")
	name := strings.TrimSuffix(file, ".md")
	switch {
	case strings.Contains(target, "://"):
		return " (" + target + ")"
	case strings.Contains(file, "/"):
		return " (" + path.Join("docs/runbooks", file) + ")"
	case name != "" && !slices.Contains(r.related, name):
		r.related = append(r.related, name)
	}
	return ""
}
