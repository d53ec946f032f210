// Package browser_test drives the page of gmp view in Chromium.
package browser_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/observe/view"
	"github.com/gmp/gmp/internal/verify/rig"
)

func TestMain(m *testing.M) {
	rig.NeverCache()
	m.Run()
}

// hostile is the name of a task in the sample, which has an event of every kind.
const hostile = "</script><b>读者"

func sample(t *testing.T) *trace.File {
	file, err := os.Open("../../internal/observe/trace/testdata/v1.trace")
	rig.Check(t, err)
	defer file.Close()
	read, err := trace.Read(file)
	rig.Check(t, err)
	return read
}

var numberedStep = regexp.MustCompile(`(?m)^ *\d+\. (.*)$`)

// sentences returns what the Go side says of each step.
func sentences(t *testing.T, v view.View) (told []string) {
	var story strings.Builder
	rig.Check(t, v.WriteStory(&story))
	for _, step := range numberedStep.FindAllStringSubmatch(story.String(), -1) {
		told = append(told, step[1])
	}
	if len(told) == 0 {
		t.Fatalf("no steps in the story:\n%s", &story)
	}
	return told
}

func TestPageInChromium(t *testing.T) {
	b, v := newBrowser(t), view.View{Trace: sample(t), Title: "</title><i>" + hostile}
	b.open(v)
	b.expect("h1", v.Title)
	b.expect("#warnings p", v.Warnings()...)
	b.expect("#sleepingMachines .chip", "M1")

	// Stepping tells what the replay does.
	told := sentences(t, v)
	for _, line := range told {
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
	b.expect("#sentence", told[len(told)/2-1])
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById('speed').value = 1000`))
	b.click("#play")
	b.do(chromedp.WaitReady(chromedp.CSS(fmt.Sprintf(`#overview[aria-valuenow="%d"]`, len(told)-1))))
	b.expect("#play", "Play")

	// A window opens on the state so far. A scene lists its steps.
	b.open(view.View{Trace: v.Trace, Lang: view.Chinese, Window: view.Window{From: 13 * time.Microsecond}, Scripted: true})
	b.expect("#play", "播放")
	b.expect("#P0 .running .chip, #parkedTasks .chip", "main", hostile)
	b.click("#story li:nth-child(3)")
	b.expect("#P0 .nextSlot .chip", hostile)
}
