package browser_test

import (
	"slices"

	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/observe/view/specimen"
	"github.com/gmp/gmp/internal/verify/rig"
)

func testSearch(b browser) {
	b.open(view.View{Trace: specimen.Crowd(1)})
	b.keys("/WORKER-12")
	b.expect("#matches", "12 found") // 12, 120 to 129, and 1200
	b.keys("0" + enter)
	b.expect("#found .chip, #followed .chip", "worker-120", "worker-1200", "worker-120")
	b.expect("#position", "step 120 of 1,200 · 120µs")
	b.keys("/" + escape + "/r")
	b.expect("#matches, #found .more", "1,201 found", "Show 50 more")
	b.use("#found .more")
	b.expect(":focus", "worker-50")
	b.keys("/" + escape + "/nobody" + enter)
	b.expect("#matches, #found .chip", "0 found")

	b.open(view.View{Trace: specimen.Hog()})
	b.keys("/job")
	b.expect("#found .chip", "job-a", "job-b")
	b.click("#found .chip:last-child")
	b.expect("#followed", "Following job-b running on P1 · group root")
}

func testZoom(b browser) {
	b.open(view.View{Trace: specimen.Crowd(1)})
	showing := func(want string) { b.Helper(); b.expect("#showing", want) }
	showing("0ns to 1.2ms")
	b.keys("+")
	showing("0ns to 600µs")
	b.shifted(right)
	showing("300µs to 900µs")
	b.expect("#cursor:not([hidden])")
	b.click("#panRight")
	b.click("#panRight")
	showing("600µs to 1.2ms")
	b.click("#zoomIn")
	showing("750µs to 1.05ms")

	// A click goes to the time that is drawn there, and a cursor that leaves takes the view with it.
	lanes := b.reach("#lanes")
	const margin = 38
	x := func(part float64) int { return int(lanes.X + margin + part*(lanes.Width-margin)) }
	y := int(lanes.Y + 30)
	rig.Check(b, b.drag(x(0.502), y, x(0.502), false))
	b.expect("#position", "step 900 of 1,200 · 900µs")
	rig.Check(b, b.drag(x(0.25), y, x(0.75), true))
	showing("600µs to 900µs")
	b.keys(home)
	showing("0ns to 300µs")
	b.keys("-")
	showing("0ns to 600µs")
	b.keys("0")
	showing("0ns to 1.2ms")

	rig.Check(b, b.wheel(x(0.5), y, -120))
	rig.Eventually(b, "the wheel zooms in about the middle", func() bool {
		return get[bool](b, `/^[1-5]\d\dµs to /.test(all('#showing')[0].textContent)`)
	})
}

func testLists(b browser) {
	b.open(view.View{Trace: specimen.Crowd(130)})
	b.keys(end)
	b.expect("#P0 .more", "+1,186")
	b.use("#P0 .more")
	b.expect("#allTitle", "P0 · local queue1,200")
	b.expectCount("#all[open] .chip", 500)
	b.click("#all .more")
	b.use("#all .more")
	b.expectCount("#all[open] .chip", 1200)
	b.keys(escape)
	b.expect("#all[open], :focus", "+1,186")

	b.keys(enter + "-777")
	b.expect("#all[open] .chip", "worker-777")
	b.picture()
	b.keys(tab + tab + enter)
	b.expect("#all[open], #P0 .chip[aria-pressed=true], #P0 .more", "+763", "worker-777", "+422")

	b.expectCount(".proc", 128)
	b.use("#moreProcs")
	b.expectCount(".proc", 130)
}

// controls selects all that can be clicked, and whatever looks as if it could.
const controls = `all('body *').filter(e => e.checkVisibility() && !e.disabled && (e.matches('button, input, select, summary, #overview') ||
	getComputedStyle(e).cursor === 'pointer' && !e.closest('button, select, summary')))`

func (b browser) everyPage(test func()) {
	for _, v := range []view.View{
		{Trace: specimen.Deadlock(), Title: "bug.trace"},
		{Trace: specimen.Deadlock(), Title: "bug.trace", Lang: view.Chinese},
		{Trace: specimen.Hog(), Title: "hog.trace"},
		{Trace: specimen.Tenants(), Title: "tenants.trace"},
		{Trace: specimen.Crowd(2), Title: specimen.LongName},
		{Trace: b.sample(), Scripted: true},
	} {
		b.open(v)
		b.keys(end)
		test()
	}
}

func testKeyboard(b browser) {
	b.everyPage(func() {
		n := get[int](b, `(window.unreached = new Set(%s)).size`, controls)
		get[any](b, `(addEventListener('focusin', e => unreached.delete(e.target)), [...unreached][0].focus())`)
		for presses := 0; get[int](b, `unreached.size`) > 0; presses++ {
			if presses == n+10 { // what scrolls is a stop too
				b.Fatalf("Tab does not reach %q", get[[]string](b, `[...unreached].map(e => e.outerHTML)`))
			}
			b.keys(tab)
		}
	})
}

func testPhone(b browser) {
	rig.Check(b, b.resize(360, 740))
	fits := func() {
		b.Helper()
		if over := get[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
			b.Errorf("the page is %d pixels too wide", over)
		}
		// Brought into view, each control is whole, uncovered and large enough to touch.
		unusable := get[[]string](b, `%s.filter(e => !all('dialog[open]').length || e.closest('dialog')).filter(e => {
			e.scrollIntoView({block: 'center'});
			const box = (e.closest('label') ?? e).getBoundingClientRect(), own = e.getBoundingClientRect();
			return box.left < 0 || box.right > innerWidth || box.height < 24 || box.width < 24 ||
				!e.contains(document.elementFromPoint(own.x + own.width / 2, own.y + own.height / 2));
		}).map(e => e.outerHTML)`, controls)
		cut := get[[]string](b, `all('.chip').filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)`)
		for _, control := range slices.Concat(unusable, cut) {
			b.Errorf("cannot be used or read: %s", control)
		}
	}
	b.everyPage(fits)

	b.open(view.View{Trace: specimen.Crowd(2)})
	b.click("#zoomIn")
	b.click("#panRight")
	b.expect("#showing", "300µs to 900µs")
	b.click("#overview")
	b.expect("#P0 .running .chip", specimen.LongName)
	b.click("#P0 .more")
	b.keys("-10")
	fits()
	b.picture()
	b.click("#all .chip")
	b.expect("#followed .chip", "worker-10")
}
