//go:build stacks

package web

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/demo/shop"
)

func TestSupportFindsACustomerAndTheRunbook(t *testing.T) {
	b := openBrowser(t)
	s := stage(t)
	s.start(s.Shop.Config(shop.Settings{Emails: true}))
	s.shows("/", "61 dossiers")
	for _, screen := range screens {
		b.resize(screen)
		b.visit(s.url)
		b.reads("main", "Open: 61 dossiers, 607.77 EUR", "Failures over time")
		run(b, chromedp.SendKeys(chromedp.CSS("input[name=q]"), "Customer3@Example.com"))
		b.click("nav button")
		b.reads("h1", "pay-3")
		b.reads("main", "customer3@example.com", "reprise reconcile --flow payments --key pay-3")
		b.reads("#timeline", "the intention was created", shop.ErrTimeout.Error(), "the provider created "+s.Sim.Objects("CMD-3")[0].ID)
		b.inspect("found")

		b.click("a.runbook")
		b.reads("h1", "effect-confirmed")
		b.reads("article", "reprise reconcile")
		b.inspect("its-runbook")

		b.click("nav a[href='/dossiers']")
		run(b, chromedp.SetValue(chromedp.CSS("select[name=class]"), "replayable"))
		b.click(".filter button")
		b.click("a[rel=next]")
		b.reads("main", "51 dossiers", "Page 2 of 2", "reprise replay --class replayable")
	}
}

func TestHostileTextStaysTextAndEveryPageFits(t *testing.T) {
	b := openBrowser(t)
	s := stage(t)
	s.start(s.Shop.Config(shop.Settings{Emails: true}))
	s.shows("/", "61 dossiers")
	s.cli.Must("preview", "--html", "preview.html")
	s.cli.Must("preview", "--all", "--html", "post-mortem.html")
	s.cli.Must("runs", "1", "--html", "run.html")
	for _, screen := range screens {
		b.resize(screen)
		for _, page := range everyPage {
			b.visit(s.url + page.path)
			b.inspect(page.name)
			b.reads("main", page.quotes)
		}
		b.visit(s.url + "/search?q=none" + url.QueryEscape(hostile))
		if typed := run(b, chromedp.Value(chromedp.CSS("input[name=q]"))); typed != "none"+hostile {
			t.Errorf("the search box holds %q", typed)
		}
		for _, name := range []string{"preview", "post-mortem", "run"} {
			b.visit("file://" + filepath.Join(s.cli.Dir, name+".html"))
			b.inspect("report-" + name)
			b.reads("body", hostile)
		}
	}
	// The screen is now the narrowest.
	for _, page := range runbooks.All() {
		b.visit(s.url + "/runbooks/" + page.Name)
		b.inspect("runbook-" + page.Name)
	}
}
