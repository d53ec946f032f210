package demo

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/observe/view"
)

var lineNumber = regexp.MustCompile(`\.go:\d+`)

// story returns the steps that a scene tells.
func story(t *testing.T, scene Scene, lang view.Lang) string {
	t.Helper()
	v, err := scene.Play(lang)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := v.WriteStory(&text); err != nil {
		t.Fatal(err)
	}
	_, steps, _ := strings.Cut(text.String(), "\n\n 0.")
	return lineNumber.ReplaceAllString(" 0."+steps, ".go")
}

func manual(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return lineNumber.ReplaceAllString(strings.ReplaceAll(string(text), "\r", ""), ".go")
}

func TestScenesComeOutAsTheTourTellsThem(t *testing.T) {
	tour := manual(t, "docs/tour.md")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(threads)
		for _, scene := range Scenes {
			if told := story(t, scene, view.English); !strings.Contains(tour, "```\n"+told+"```") {
				t.Errorf("with GOMAXPROCS=%d, %s is not as in the tour:\n%s", threads, scene.Name, told)
			}
		}
	}
}

func TestStealComesOutAsTheChineseReadmeTellsIt(t *testing.T) {
	if told := story(t, Scenes[0], view.Chinese); !strings.Contains(manual(t, "README.zh-CN.md"), "```\n"+told+"```") {
		t.Errorf("it is told as:\n%s", told)
	}
}

func TestTourNamesFilesAndTestsThatExist(t *testing.T) {
	links := regexp.MustCompile(`\[([^\]]+)\]\(\.\./([^)]+)\)`).FindAllStringSubmatch(manual(t, "docs/tour.md"), -1)
	if len(links) == 0 {
		t.Fatal("the tour has no links")
	}
	for _, link := range links {
		name, source := link[1], manual(t, link[2])
		if strings.HasPrefix(name, "Test") && !strings.Contains(source, "func "+name+"(") {
			t.Errorf("%s has no %s", link[2], name)
		}
	}
}
