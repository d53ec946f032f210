// Package browser_test drives the page of gmp view in Chromium and in Firefox.
package browser_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/verify/rig"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

func TestMain(m *testing.M) {
	rig.NeverCache()
	m.Run()
}

func TestChromium(t *testing.T) { testPage(t, startChromium(t)) }
func TestFirefox(t *testing.T)  { testPage(t, startFirefox(t)) }

func testPage(t *testing.T, d driver) {
	for _, c := range []struct {
		name string
		test func(browser)
	}{
		{"stepping", testStepping},
		{"scene", testScene},
		{"figures", testFigures},
		{"search", testSearch},
		{"zoom", testZoom},
		{"lists", testLists},
		{"groups", testGroups},
		{"failure", testFailure},
		{"traffic", testTraffic},
		{"keyboard", testKeyboard},
		{"phone", testPhone},
	} {
		t.Run(c.name, func(t *testing.T) {
			rig.Check(t, d.resize(1280, 1000))
			c.test(browser{t, d})
		})
	}
}

// A driver gives a browser real input, as a user does.
type driver interface {
	navigate(url string) error
	// evaluate awaits an expression, whose value is a string.
	evaluate(expression string) (string, error)
	press(key rune, shift bool) error
	// drag is a click if it goes nowhere.
	drag(x, y, toX int, shift bool) error
	// wheel turns it with Ctrl down.
	wheel(x, y, delta int) error
	resize(width, height int) error
	screenshot() ([]byte, error)
}

// Keys have WebDriver's codes.
const (
	tab, enter, escape = "\ue004", "\ue006", "\ue00c"
	end, home          = "\ue010", "\ue011"
	left, right        = "\ue012", "\ue014"
)

type browser struct {
	*testing.T
	driver
}

// get returns the value of an expression, in which all(selector) lists elements.
func get[T any](b browser, format string, args ...any) (value T) {
	b.Helper()
	const frame = `(async all => JSON.stringify(await (%s) ?? null))(selector => [...document.querySelectorAll(selector)])`
	text, err := b.evaluate(fmt.Sprintf(frame, fmt.Sprintf(format, args...)))
	rig.Check(b, err)
	rig.Check(b, json.Unmarshal([]byte(text), &value))
	return value
}

// await waits for an element to match.
func (b browser) await(selector string) {
	b.Helper()
	rig.Eventually(b, "there is a "+selector, func() bool { return get[bool](b, `all(%q).length > 0`, selector) })
}

func (b browser) open(v view.View) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	var page bytes.Buffer
	rig.Check(b, v.WritePage(&page))
	rig.Check(b, os.WriteFile(path, page.Bytes(), 0o600))
	rig.Check(b, b.navigate("file://"+filepath.ToSlash(path)))
	b.await("body[data-state]")
	b.expect("body[data-state=failed] #warnings")
	get[any](b, `addEventListener('error', e => document.body.append(Object.assign(document.createElement('samp'), {textContent: e.message})))`)
	b.picture()
}

func (b browser) picture() {
	if *screenshots != "" {
		png, err := b.screenshot()
		rig.Check(b, err)
		name := filepath.Join(*screenshots, strings.ReplaceAll(b.Name(), "/", "-"))
		earlier, _ := filepath.Glob(name + "-*")
		rig.Check(b, os.WriteFile(fmt.Sprintf("%s-%d.png", name, len(earlier)), png, 0o666))
	}
}

// expect checks the text of each element that matches, and that no script has failed.
func (b browser) expect(selector string, want ...string) {
	b.Helper()
	if got := get[[]string](b, `all(%q).map(e => e.textContent)`, selector+", samp"); !slices.Equal(got, want) {
		b.Fatalf("%s is %q, want %q", selector, got, want)
	}
}

func (b browser) expectCount(selector string, want int) {
	b.Helper()
	if got := get[int](b, `all(%q).length`, selector); got != want {
		b.Fatalf("there are %d of %s, want %d", got, selector, want)
	}
}

func (b browser) keys(keys string) {
	b.Helper()
	for _, key := range keys {
		rig.Check(b, b.press(key, false))
	}
}

func (b browser) shifted(key string) { b.Helper(); rig.Check(b, b.press([]rune(key)[0], true)) }

// use activates a control from the keyboard.
func (b browser) use(selector string) {
	b.Helper()
	get[any](b, `all(%q)[0].focus()`, selector)
	b.keys(enter)
}

type box struct{ X, Y, Width, Height float64 }

// reach scrolls to an element, and returns where it is then drawn.
func (b browser) reach(selector string) box {
	b.Helper()
	return get[box](b, `(async e => {
		e.scrollIntoView({block: 'center'});
		await Promise.all(document.getAnimations().map(a => a.finished));
		await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		return e.getBoundingClientRect();
	})(all(%q)[0])`, selector)
}

func (b browser) click(selector string) {
	b.Helper()
	at := b.reach(selector)
	x := int(at.X + at.Width/2)
	rig.Check(b, b.drag(x, int(at.Y+at.Height/2), x, false))
}
