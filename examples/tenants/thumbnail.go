package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	_ "image/png" // for image.Decode
)

// thumbnail knows nothing of gmp, and so never reaches a scheduling point.
func thumbnail(upload []byte, size int) ([]byte, error) {
	picture, _, err := image.Decode(bytes.NewReader(upload))
	if err != nil {
		return nil, fmt.Errorf("the image is damaged: %w", err)
	}
	var compressed bytes.Buffer
	err = jpeg.Encode(&compressed, shrink(picture, size), nil)
	return compressed.Bytes(), err
}

// shrink fits src in a square. Each new pixel is the mean of those that it replaces.
func shrink(src image.Image, size int) *image.RGBA {
	from := src.Bounds()
	longest := max(from.Dx(), from.Dy(), size)
	width, height := max(scale(from.Dx(), size, longest), 1), max(scale(from.Dy(), size, longest), 1)
	dst := image.NewRGBA(image.Rect(0, 0, width, height))

	// Converting a strip at a time saves a second copy of the whole image.
	strip := image.NewRGBA(image.Rect(0, 0, from.Dx(), from.Dy()/height+1))
	for y := range height {
		top, bottom := scale(y, from.Dy(), height), scale(y+1, from.Dy(), height)
		rows := image.Rect(0, 0, from.Dx(), bottom-top)
		draw.Draw(strip, rows, image.White, image.Point{}, draw.Src) // a JPEG has no transparency
		draw.Draw(strip, rows, src, from.Min.Add(image.Pt(0, top)), draw.Over)
		for x := range width {
			left, right := scale(x, from.Dx(), width), scale(x+1, from.Dx(), width)
			dst.SetRGBA(x, y, mean(strip, image.Rect(left, 0, right, rows.Dy())))
		}
	}
	return dst
}

// scale returns n*num/den, where the product may not fit in a 32-bit int.
func scale(n, num, den int) int { return int(int64(n) * int64(num) / int64(den)) }

func mean(m *image.RGBA, box image.Rectangle) color.RGBA {
	var r, g, b uint64
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for p := m.Pix[m.PixOffset(box.Min.X, y):m.PixOffset(box.Max.X, y)]; len(p) >= 4; p = p[4:] {
			r, g, b = r+uint64(p[0]), g+uint64(p[1]), b+uint64(p[2])
		}
	}
	n := uint64(box.Dx() * box.Dy())
	return color.RGBA{uint8(r / n), uint8(g / n), uint8(b / n), 255}
}
