package browser_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/verify/rig"
)

type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	timeout := rig.TimeLeft(t) // so that a stuck browser is still closed
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 1000), chromedp.WSURLReadTimeout(timeout))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it has none for root
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	rig.Check(b, chromedp.Do(b.ctx, actions...))
}

func (b browser) open(v view.View) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	var page bytes.Buffer
	rig.Check(b, v.WritePage(&page))
	rig.Check(b, os.WriteFile(path, page.Bytes(), 0o600))
	b.do(chromedp.Navigate("file://"+filepath.ToSlash(path)), chromedp.WaitReady(chromedp.CSS("body[data-state]")))
	b.expect("body[data-state=failed] #warnings")
	b.do(chromedp.Evaluate[chromedp.Void](`addEventListener('error', e => document.body.append(Object.assign(document.createElement('samp'), {textContent: e.message})))`))
}

// expect checks the text of each element that matches, and that no script has failed.
func (b browser) expect(selector string, want ...string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](
		fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector+", samp")))
	if err != nil || !slices.Equal(got, want) {
		b.Fatalf("%s is %q, want %q (%v)", selector, got, want, err)
	}
}

func (b browser) press(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

func (b browser) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }
