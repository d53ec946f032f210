package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"time"
)

const thumbnailSize = 256

// A photo is an upload, with the right answer to it.
type photo struct {
	upload, thumb []byte
	cost          time.Duration // of the thumbnail, with nothing beside it
}

// An album is what tenants upload, whatever their tier. Each entry is as likely as another.
type album []*photo

// newAlbum has one large photo for every nine small ones.
func newAlbum() (album, error) {
	small, err := newPhoto(640, 480)
	if err != nil {
		return nil, err
	}
	large, err := newPhoto(2048, 1536)
	return append(slices.Repeat(album{small}, 9), large), err
}

func (a album) meanCost() (mean time.Duration) {
	for _, p := range a {
		mean += p.cost / time.Duration(len(a))
	}
	return mean
}

func newPhoto(width, height int) (*photo, error) {
	picture, grain := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			n := grain.IntN(16)
			picture.SetRGBA(x, y, color.RGBA{uint8(240*x/width + n), uint8(240*y/height + n), uint8((x^y)&127 + n), 255})
		}
	}
	var upload bytes.Buffer
	if err := jpeg.Encode(&upload, picture, nil); err != nil {
		return nil, err
	}
	p := &photo{upload: upload.Bytes()}
	var costs []time.Duration
	for range 3 {
		start := time.Now()
		thumb, err := thumbnail(p.upload, thumbnailSize)
		if err != nil {
			return nil, err
		}
		p.thumb, costs = thumb, append(costs, time.Since(start))
	}
	p.cost = max(slices.Min(costs), 1) // the least disturbed
	return p, nil
}
