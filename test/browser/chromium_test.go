package browser_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gmp/gmp/internal/verify/rig"
)

type chromium struct{ ctx context.Context }

func startChromium(t *testing.T) chromium {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	timeout := rig.TimeLeft(t) // so that a stuck browser is still closed
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(timeout))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it has none for root
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return chromium{ctx}
}

func (c chromium) navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

var chromiumKeys = map[string]string{
	tab: kb.Tab, enter: kb.Enter, escape: kb.Escape, end: kb.End, home: kb.Home, left: kb.ArrowLeft, right: kb.ArrowRight,
}

func shiftIf(shift bool) chromedp.Modifier {
	if shift {
		return chromedp.ModifierShift
	}
	return 0
}

func (c chromium) press(key rune, shift bool) error {
	name, special := chromiumKeys[string(key)]
	if !special {
		name = string(key)
	}
	events := kb.Encode([]rune(name)[0])
	if len(events) == 3 { // sent by itself, the character would be typed even if the page had used the key
		events[0].Text = events[1].Text
		events = slices.Delete(events, 1, 2)
	}
	for _, e := range events {
		e.Modifiers |= int64(shiftIf(shift))
		if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *e); err != nil {
			return err
		}
	}
	return nil
}

func (c chromium) drag(x, y, toX int, shift bool) error {
	mouse := func(event input.DispatchMouseEventType, x int) chromedp.Action[chromedp.Void] {
		return chromedp.MouseEvent(event, float64(x), float64(y),
			chromedp.ButtonLeft, chromedp.ClickCount(1), chromedp.ButtonModifiers(shiftIf(shift)))
	}
	return chromedp.Do(c.ctx, mouse(chromedp.MousePressed, x), mouse(chromedp.MouseMoved, toX), mouse(chromedp.MouseReleased, toX))
}

func (c chromium) wheel(x, y, delta int) error {
	turn := func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, float64(delta) } // a zero is left out, and missed
	return chromedp.Do(c.ctx, chromedp.MouseEvent(chromedp.MouseWheel, float64(x), float64(y), turn, chromedp.ButtonModifiers(chromedp.ModifierCtrl)))
}

func (c chromium) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
}
