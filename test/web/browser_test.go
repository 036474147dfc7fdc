//go:build stacks

package web

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page that Chromium checks in this `folder`")

// screen is the size of a browser's window.
type screen struct {
	name          string
	width, height int64
}

var screens = []screen{{"desktop", 1100, 800}, {"phone", 360, 740}}

// browser is a tab of headless Chromium.
type browser struct {
	t      *testing.T
	ctx    context.Context
	screen screen
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("Chromium is not installed; install the package chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.NoSandbox, // the sandbox refuses to run as root
		chromedp.DisableGPU,
		chromedp.StartTimeout(2*time.Minute),
		// Chromium calls home by itself. With these it does not try, and could not find any host but this one.
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return &browser{t: t, ctx: ctx}
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", b.screen.name, err)
	}
	return result
}

func (b *browser) resize(to screen) {
	b.t.Helper()
	b.screen = to
	run(b, chromedp.EmulateViewport(to.width, to.height))
}

func (b *browser) visit(address string) {
	b.t.Helper()
	run(b, chromedp.Navigate(address))
}

// click follows a link or sends a form, and waits for the next page.
func (b *browser) click(selector string) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.t.Fatalf("%s: clicking %s: %v", b.screen.name, selector, err)
	}
}

// reads checks what a person sees in an element.
func (b *browser) reads(selector string, texts ...string) {
	b.t.Helper()
	seen := strings.Join(strings.Fields(run(b, chromedp.Text(chromedp.CSS(selector)))), " ")
	for _, text := range texts {
		if !strings.Contains(seen, text) {
			b.t.Errorf("%s: %s lacks %q:\n%s", b.screen.name, selector, text, seen)
		}
	}
}

// faults lists what scrolls sideways or is cut off, what could run or load, and what was fetched from elsewhere.
const faults = `[
	...[...document.querySelectorAll("html, body *")]
		.filter(e => e.scrollWidth > e.clientWidth + 1 && (e.tagName == "HTML" || getComputedStyle(e).overflowX == "auto"))
		.map(e => e.tagName + " is " + e.scrollWidth + " wide, in " + e.clientWidth + ": " + e.textContent.trim().slice(0, 60)),
	...[...document.querySelectorAll("script, img, iframe, object, [onerror], [href^='javascript:']")].map(e => e.outerHTML),
	...performance.getEntriesByType("resource").map(r => r.name).filter(name => !name.startsWith(location.origin)),
]`

// inspect checks that the page fits the screen, and holds nothing but text.
func (b *browser) inspect(name string) {
	b.t.Helper()
	for _, fault := range run(b, chromedp.Evaluate[[]string](faults)) {
		b.t.Errorf("%s on a %s: %s", name, b.screen.name, fault)
	}
	if *screenshots == "" {
		return
	}
	path := filepath.Join(*screenshots, b.screen.name+"-"+name+".png")
	if err := os.WriteFile(path, run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}
