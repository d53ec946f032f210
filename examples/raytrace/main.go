// Raytrace draws a scene twice, with a plain loop and with parallel.For. It checks that the
// two pictures are the same, prints the speed-up, and writes the picture as a PNG.
//
// Usage:
//
//	raytrace [-width N] FILE
//
// A row of sky costs a fraction of a row of mirrors, so equal shares of the rows would leave
// a processor idle.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"time"

	"github.com/gmp/gmp/parallel"
)

const minWidth, maxWidth = 16, 16384

func main() {
	width := flag.Int("width", 1280, fmt.Sprintf("the picture is `N` pixels wide, from %d to %d", minWidth, maxWidth))
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: raytrace [-width N] FILE")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 || *width < minWidth || *width > maxWidth {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), *width, flag.Arg(0), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "raytrace:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, width int, file string, stdout io.Writer) error {
	height := width * 9 / 16
	bounds := image.Rect(0, 0, width, height)
	plain, picture := image.NewRGBA(bounds), image.NewRGBA(bounds)

	start := time.Now()
	for y := range height {
		drawRow(plain, y)
	}
	plainTime := time.Since(start)

	start = time.Now()
	err := parallel.For(ctx, 0, height, func(y int) error {
		drawRow(picture, y)
		return nil
	})
	parallelTime := time.Since(start)
	if err != nil {
		return err
	}

	if !bytes.Equal(plain.Pix, picture.Pix) {
		return errors.New("the two pictures differ")
	}
	fmt.Fprintf(stdout, "plain loop %v, parallel.For %v: %.2f times as fast, with the same picture\n",
		plainTime.Round(time.Millisecond), parallelTime.Round(time.Millisecond), plainTime.Seconds()/parallelTime.Seconds())

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(file, encoded.Bytes(), 0o666)
}
