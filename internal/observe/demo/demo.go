// Package demo plays short scenes on the real scheduler, each of which shows one
// of its rules. A scene says only what its tasks do, and when. What the scheduler
// does about it is read from the trace.
package demo

import (
	"fmt"
	"strings"

	"github.com/gmp/gmp/internal/observe/view"
)

// A Scene opens with two tasks running, one on each processor.
type Scene struct {
	Name  string
	Title view.Text

	intro  view.Text
	script func(s *driver, main, other *scriptedTask)
}

// Names lists the scenes.
func Names() (names []string) {
	for _, scene := range Scenes {
		names = append(names, scene.Name)
	}
	return names
}

// Named finds a scene.
func Named(name string) (Scene, error) {
	for _, scene := range Scenes {
		if scene.Name == name {
			return scene, nil
		}
	}
	want := "want one of " + strings.Join(Names(), ", ")
	if name == "" {
		return Scene{}, fmt.Errorf("no scene is named: %s", want)
	}
	return Scene{}, fmt.Errorf("unknown scene %q: %s", name, want)
}

// Play runs the scene, and returns a view of its trace.
func (sc Scene) Play(lang view.Lang) (view.View, error) {
	file, err := record(sc.script)
	if err != nil {
		return view.View{}, fmt.Errorf("scene %s: %w", sc.Name, err)
	}
	return view.View{Trace: file, Lang: lang, Title: lang.Of(sc.Title), Intro: lang.Of(sc.intro), Scripted: true}, nil
}
