package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPictureHasARedBallUnderABlueSky(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scene.png")
	var printed strings.Builder
	if err := run(t.Context(), 64, file, &printed); err != nil || !strings.Contains(printed.String(), "times as fast") {
		t.Fatalf("got %q and %v", &printed, err)
	}
	encoded, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	if red, _, blue, _ := picture.At(0, 0).RGBA(); blue <= red {
		t.Errorf("the sky is %v", picture.At(0, 0))
	}
	if red, _, blue, _ := picture.At(11, 22).RGBA(); red <= blue {
		t.Errorf("the ball is %v", picture.At(11, 22))
	}
}
