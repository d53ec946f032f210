package view

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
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
	patience := time.Hour
	if deadline, ok := t.Deadline(); ok {
		patience = time.Until(deadline) * 9 / 10 // so that a stuck browser is still closed
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 1000), chromedp.WSURLReadTimeout(patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it has none for root
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, actions...))
}

func (b browser) open(v View) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	check(b, os.WriteFile(path, []byte(written(b, v.WritePage)), 0o600))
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

// transcript is the sentences that a replay tells.
type transcript struct {
	indifferent
	lines []string
}

func (t *transcript) stepped(s step) { t.lines = append(t.lines, s.sentence(English)) }

func TestPageInChromium(t *testing.T) {
	b, v := newBrowser(t), View{Trace: sample(), Title: "</title><i>" + hostile}
	b.open(v)
	b.expect("h1", v.Title)
	b.expect("#warnings p", v.Warnings()...)
	b.expect("#sleepingMachines .chip", "M1")

	// Stepping tells what the replay does.
	var told transcript
	newReplay(v.Trace).play(v, &told)
	for _, line := range told.lines {
		b.expect("#sentence", line)
		b.expect("body i:not(#legend *), b:not([class])") // no name has become markup
		b.press(kb.ArrowRight)
	}

	// Marks, and the diagram going forwards and back.
	b.press(kb.Home + "]")
	b.expect("#sentence", "P1 has nothing to run, so it steals from P0: 1 of 3, oldest first.")
	b.expect("#P0 .chip", "M0", "main", "G2", "G1")
	b.expect("#P1 .localQueue .chip", hostile)
	b.expect("#moves[d]", "")
	b.click("#back")
	b.expect("#P0 .localQueue .chip", "G2", hostile, "G1")
	b.expect("#spinningMachines .chip", "M1")
	b.press("]]]]")
	b.expect("#blockedMachines .chip", "M0", "main")
	b.expect("#globalQueue .chip", "G1")

	// Following a task passes over the steps that are not about it.
	b.click("#summary .chip")
	b.expect("#followed .chip, #P0 .nextSlot .chip", hostile, hostile)
	b.press(kb.ArrowLeft)
	b.expect("#parkedTasks .chip[aria-pressed=true]", hostile)
	b.press(kb.Escape)
	b.expect("#following:not([hidden])")
	b.click("#P0 .running .chip")
	b.expect("#followed", "Following main running on P0 · group root")
	b.click("#unfollow")

	// The overview moves the cursor, and playing takes it to the end.
	b.press(kb.Home)
	b.click("#overview")
	b.expect("#sentence", told.lines[len(told.lines)/2-1])
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById('speed').value = 1000`))
	b.click("#play")
	b.do(chromedp.WaitReady(chromedp.CSS(fmt.Sprintf(`#overview[aria-valuenow="%d"]`, len(told.lines)-1))))
	b.expect("#play", "Play")

	// A window opens on the state so far. A scene lists its steps.
	b.open(View{Trace: v.Trace, Lang: Chinese, Window: Window{From: 13 * time.Microsecond}, Scripted: true})
	b.expect("#play", "播放")
	b.expect("#P0 .running .chip, #parkedTasks .chip", "main", hostile)
	b.click("#story li:nth-child(3)")
	b.expect("#P0 .nextSlot .chip", hostile)
}

func TestPageCanLoadNothing(t *testing.T) {
	page := written(t, View{Trace: sample()}.WritePage)
	if !strings.Contains(page, `content="default-src 'none';`) || strings.Contains(page, "://") || strings.Contains(page, hostile) {
		t.Error("the page names an address, may load from one, or has a name as markup")
	}
}
