package layout_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Error(err)
	}
	return string(text)
}

func TestGuideToTheSchedulerNamesWhatExists(t *testing.T) {
	docs := filepath.Join(root, "docs")
	places := regexp.MustCompile("((?:`\\w+`, )*`\\w+`) in \\[[^]]+\\]\\(([^)]+)\\)").FindAllStringSubmatch(read(t, filepath.Join(docs, "scheduler.md")), -1)
	if len(places) == 0 {
		t.Fatal("it names nothing")
	}
	for _, place := range places {
		source := read(t, filepath.Join(docs, place[2]))
		for _, name := range regexp.MustCompile(`\w+`).FindAllString(place[1], -1) {
			if !regexp.MustCompile(`(?m)^(type|func|func \(.*?\)) ` + name + `\b`).MatchString(source) {
				t.Errorf("%s does not declare %s", place[2], name)
			}
		}
	}
}

func TestManualLinksToFilesThatExist(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readmes, _ := filepath.Glob(filepath.Join(root, "README*.md"))
	for _, page := range append(pages, readmes...) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.(?:md|go|png|txt))[#)]`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
