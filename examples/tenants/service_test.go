package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func encodePNG(t *testing.T, m image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// claiming returns a PNG whose header has another size.
func claiming(file []byte, width, height uint32) []byte {
	file = slices.Clone(file)
	binary.BigEndian.PutUint32(file[16:], width)
	binary.BigEndian.PutUint32(file[20:], height)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

func start(t *testing.T, b backend) http.Handler {
	fill, stop, err := b()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(context.Background()) })
	return routes(fill)
}

func upload(h http.Handler, who, query string, file []byte) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest("POST", "/thumbnail"+query, bytes.NewReader(file))
	r.Header.Set("X-Tenant", who)
	h.ServeHTTP(w, r)
	return w
}

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
		return
	}
	maxWait = time.Hour // so that no answer depends on the machine's speed
	m.Run()
}

func TestBadOrdersAreExplained(t *testing.T) {
	file := encodePNG(t, image.NewGray(image.Rect(0, 0, 40, 30)))
	for name, b := range backends {
		h := start(t, b)
		for _, c := range []struct {
			who, query string
			file       []byte
			status     int
			says       string
		}{
			{"", "", file, 403, "X-Tenant must be"},
			{"gold/a", "", file, 403, "X-Tenant must be"},
			{"free/" + strings.Repeat("a", 65), "", file, 403, "1 to 64 bytes"},
			{"free/a", "?size=0", file, 400, "size must be from 1 to 1024"},
			{"free/a", "?size=1025", file, 400, "size must be from 1 to 1024"},
			{"free/a", "", make([]byte, maxBytes+1), 413, "at most 8 MiB"},
			{"free/a", "", nil, 415, "a JPEG or a PNG"},
			{"free/a", "", claiming(file, 5000, 5000), 422, "5000 by 5000"},
			{"free/a", "", file[:len(file)-20], 422, "damaged"},
		} {
			if w := upload(h, c.who, c.query, c.file); w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
				t.Errorf("%s: got %d %q, want %d %q", name, w.Code, w.Body, c.status, c.says)
			}
		}
	}
}

func TestThumbnailFitsAndIsBilled(t *testing.T) {
	for name, b := range backends {
		h := start(t, b)
		for from, want := range map[image.Point]image.Point{
			{400, 300}: {100, 75}, {101, 333}: {30, 100}, {1000, 1}: {100, 1}, {7, 5}: {7, 5},
		} {
			w := upload(h, "paid/a", "?size=100", encodePNG(t, image.NewGray(image.Rectangle{Max: from})))
			if got, err := jpeg.DecodeConfig(w.Body); err != nil || image.Pt(got.Width, got.Height) != want {
				t.Errorf("%s: %v became %d by %d, want %v: %v", name, from, got.Width, got.Height, want, err)
			}
			var millis float64
			if _, err := fmt.Sscanf(w.Header().Get("Server-Timing"), billFormat, &millis); err != nil {
				t.Errorf("%s: no bill in %v", name, w.Header())
			}
		}
	}
}

func TestShrinkAveragesOverWhite(t *testing.T) {
	src := image.NewRGBA(image.Rect(10, 10, 14, 12)) // its right half stays transparent
	src.SetRGBA(10, 10, color.RGBA{200, 0, 0, 255})
	src.SetRGBA(11, 10, color.RGBA{0, 100, 0, 255})
	src.SetRGBA(10, 11, color.RGBA{0, 0, 40, 255})
	src.SetRGBA(11, 11, color.RGBA{0, 0, 0, 255})
	if got, want := shrink(src, 2).Pix, []byte{50, 25, 10, 255, 255, 255, 255, 255}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
