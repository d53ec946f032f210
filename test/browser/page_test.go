package browser_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/observe/view/specimen"
	"github.com/gmp/gmp/internal/verify/rig"
)

// hostile is the name of a task in the sample, which has an event of every kind of version 1.
const hostile = "</script><b>读者"

func (b browser) sample() *trace.File {
	file, err := os.Open("../../internal/observe/trace/testdata/v1.trace")
	rig.Check(b, err)
	defer file.Close()
	read, err := trace.Read(file)
	rig.Check(b, err)
	return read
}

var numberedStep = regexp.MustCompile(`(?m)^ *\d+\. (.*)$`)

// stepThrough checks that the page says of each step what the Go side does, and returns that.
func (b browser) stepThrough(v view.View) (told []string) {
	var story strings.Builder
	rig.Check(b, v.WriteStory(&story))
	b.keys(home)
	for _, step := range numberedStep.FindAllStringSubmatch(story.String(), -1) {
		told = append(told, step[1])
		b.expect("#sentence, body i:not(#legend *), b:not([class])", step[1]) // and no name has become markup
		b.keys(right)
	}
	if len(told) == 0 {
		b.Fatalf("no steps in the story:\n%s", &story)
	}
	return told
}

func testStepping(b browser) {
	v := view.View{Trace: b.sample(), Title: "</title><i>" + hostile}
	b.open(v)
	b.expect("h1", v.Title)
	b.expect("#warnings p", v.Warnings()...)
	b.expect("#sleepingMachines .chip", "M1")
	told := b.stepThrough(v)

	// Marks, and the diagram going forwards and back.
	b.keys(home + "]")
	b.expect("#sentence", "P1 has nothing to run, so it steals from P0: 1 of 3, oldest first.")
	b.expect("#P0 .chip", "M0", "main", "G2", "G1")
	b.expect("#P1 .localQueue .chip", hostile)
	b.expect("#moves[d]", "")
	b.click("#back")
	b.expect("#P0 .localQueue .chip", "G2", hostile, "G1")
	b.expect("#spinningMachines .chip", "M1")
	b.keys("]]]]")
	b.expect("#blockedMachines .chip", "M0", "main")
	b.expect("#globalQueue .chip", "G1")

	// Following a task passes over the steps that are not about it.
	b.click("#summary .chip")
	b.expect("#followed .chip, #P0 .nextSlot .chip", hostile, hostile)
	b.keys(left)
	b.expect("#parkedTasks .chip[aria-pressed=true]", hostile)
	b.keys(escape)
	b.expect("#following:not([hidden])")
	b.click("#P0 .running .chip")
	b.expect("#followed", "Following main running on P0 · group root")
	b.click("#unfollow")

	// The overview moves the cursor, and playing takes it to the end.
	b.keys(home)
	b.click("#overview")
	b.expect("#sentence", told[len(told)/2])
	get[any](b, `all('#speed')[0].value = 1000`)
	b.click("#play")
	b.await(fmt.Sprintf(`#overview[aria-valuenow="%d"]`, len(told)-1))
	b.expect("#play", "Play")
}

// A window opens on the state so far. A scene lists its steps.
func testScene(b browser) {
	b.open(view.View{Trace: b.sample(), Lang: view.Chinese, Window: view.Window{From: 13 * time.Microsecond}, Scripted: true})
	b.expect("#play", "播放")
	b.expect("#P0 .running .chip, #parkedTasks .chip", "main", hostile)
	b.use("#story li:nth-child(3) button")
	b.expect("#P0 .nextSlot .chip", hostile)
	b.keys(home + "/读" + enter)
	b.expect("#followed", "正在跟随 "+hostile+" 已挂起，等待 通道接收 @ main.consume main.go:42 · 组 root")
}

// cells selects those of a row of the summary's nth table. Both count from 1.
func cells(table, row int) string {
	return fmt.Sprintf("#summary > :nth-child(%d) tr:nth-child(%d) td", table, row+1)
}

func testFigures(b browser) {
	const waits, runs, stalls = 4, 5, 6
	v := view.View{Trace: specimen.Hog()}
	b.open(v)
	b.expect(cells(stalls, 1), "hog", "3s", "20ms", "P0")
	b.expect(cells(runs, 2), "job-a → job-b", "2.6s", "0s", "P1")
	b.expect(cells(waits, 1), "sleeper", "3.42s", "100ms", "P0", "hog", "3.42s")
	b.expect(cells(waits, 2), "victim", "2.59s", "15ms", "P1", "hog", "2.58s")
	b.stepThrough(v)

	// A wait leads to its holder, and a task has the name that it had at the time.
	b.click(cells(waits, 2) + " .chip")
	b.expect("#followed .chip, .row.running .chip, #P0 .localQueue .chip", "victim", "hog", "victim", "job-a")
	b.keys(escape + "]" + right)
	b.expect("#sentence, #P1 .row.running .chip", "job-a takes the name job-b.", "job-b")
	for x, want := range map[float64]string{0.3: "job-a", 0.6: "job-b"} {
		lanes := b.reach("#lanes")
		got := get[string](b, `(e => (e.dispatchEvent(new PointerEvent('pointermove', {clientX: %v, clientY: %v})), e.title))(all('#overview')[0])`,
			lanes.X+x*lanes.Width, lanes.Y+70)
		if got != want {
			b.Errorf("at %v of P1's lane is %q, want %q", x, got, want)
		}
	}
	b.keys(end + "+")
	b.expect("#showing", "2s to 4s")
	b.click("#byStep")
	b.expect("#showing", "0ns to 4s")
}

func testGroups(b browser) {
	b.open(view.View{Trace: specimen.Tenants()})
	const groups = "#summary > :last-child "
	b.expect(groups+"td:first-child", "root", "paid", "paid/a", "paid/b", "free")
	b.expect(groups+"tr:last-child td", "free", "100", "20.0%", "MaxCPU 0.5, MaxProcs 1", "750ms", "450ms", "50.0%", "")
	if indents := get[[]string](b, `all(%q).map(e => getComputedStyle(e).paddingLeft)`, groups+"td:first-child"); fmt.Sprint(indents) != "[0px 0px 16px 16px 0px]" {
		b.Errorf("the groups are indented by %v", indents)
	}
	// Each chart's height in the first half and in the second, in quarters of a core. The highest is three.
	heights := get[[][]int](b, `all('.chart path').map(path => [30.5, 90.5].map(x =>
		[0.9, 0.5, 0.1].filter(y => path.isPointInFill(new DOMPoint(x, y))).length))`)
	if got, want := fmt.Sprint(heights), "[[0 0] [3 0] [1 0] [2 0] [1 2]]"; got != want {
		b.Errorf("the charts are %s, want %s", got, want)
	}
}
