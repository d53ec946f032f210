package view

import (
	"strings"
	"testing"
)

func TestPageCanLoadNothing(t *testing.T) {
	page := written(t, View{Trace: sample()}.WritePage)
	if !strings.Contains(page, `content="default-src 'none';`) || strings.Contains(page, "://") || strings.Contains(page, hostile) {
		t.Error("the page names an address, may load from one, or has a name as markup")
	}
}
