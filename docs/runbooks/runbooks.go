// Package runbooks carries the pages of this folder inside the binary.
package runbooks

import (
	"embed"
	"strings"
)

//go:embed *.md
var files embed.FS

// Incidents names the pages that start from a situation. Every other page is that of a code or an alert.
var Incidents = []string{"provider-outage", "bad-deployment", "double-charge", "stopped-replay", "repair-intentions"}

// Page is one runbook.
type Page struct {
	Name string `json:"name"`
	// Title is the first line, "# name: title", less the name.
	Title    string `json:"title"`
	Markdown string `json:"markdown,omitempty"`
}

// All lists the pages by name.
func All() []Page {
	entries, _ := files.ReadDir(".") // embedded files cannot fail to be read
	var pages []Page
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".md")
		if name == "README" {
			continue
		}
		text, _ := files.ReadFile(entry.Name())
		heading, _, _ := strings.Cut(string(text), "\n")
		title := strings.TrimPrefix(strings.TrimPrefix(heading, "# "), name)
		pages = append(pages, Page{Name: name, Title: strings.Trim(title, ": \r"), Markdown: string(text)})
	}
	return pages
}
