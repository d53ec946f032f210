package main

import (
	"image"
	"image/color"
	"math"
)

type sphere struct {
	center vector
	radius float64
	color  vector
	mirror float64 // the part of the light that it reflects
}

var (
	eye     = vector{0, 1.2, -6}
	toSun   = vector{-1, 1.5, -1}.unit()
	spheres = []sphere{
		{vector{0, -1000, 0}, 1000, vector{0.45, 0.5, 0.4}, 0.15}, // the ground
		{vector{0, 1, 0}, 1, vector{0.9, 0.9, 0.9}, 0.85},
		{vector{-2, 0.7, -0.4}, 0.7, vector{0.9, 0.15, 0.1}, 0.3},
		{vector{2, 0.7, -0.4}, 0.7, vector{0.1, 0.3, 0.9}, 0.3},
		{vector{0.8, 0.3, -1.7}, 0.3, vector{0.95, 0.7, 0.1}, 0.4},
	}
)

// drawRow averages a grid of rays through each pixel.
func drawRow(picture *image.RGBA, y int) {
	const grid, bounces = 4, 6
	width, height := float64(picture.Rect.Dx()), float64(picture.Rect.Dy())
	for x := range picture.Rect.Dx() {
		var light vector
		for ray := range grid * grid {
			across, down := float64(x)+float64(ray%grid)/grid, float64(y)+float64(ray/grid)/grid
			light = light.plus(trace(eye, vector{across - width/2, height/2 - down, 0.9 * width}.unit(), bounces))
		}
		level := func(sum float64) uint8 { return uint8(255 * math.Sqrt(min(sum/(grid*grid), 1))) }
		picture.SetRGBA(x, y, color.RGBA{level(light.x), level(light.y), level(light.z), 255})
	}
}

// trace returns the light that is seen from a point, in a direction.
func trace(from, direction vector, bounces int) vector {
	s, distance := firstHit(from, direction)
	if s == nil {
		return vector{0.9, 0.9, 1}.mix(vector{0.1, 0.3, 0.9}, math.Sqrt(max(direction.y, 0)))
	}
	point := from.plus(direction.times(distance))
	normal := point.minus(s.center).unit()
	brightness := 0.15
	if shade, _ := firstHit(point, toSun); shade == nil {
		brightness += 0.85 * max(normal.dot(toSun), 0)
	}
	light := s.color.times(brightness)
	if bounces == 0 {
		return light
	}
	reflected := direction.minus(normal.times(2 * direction.dot(normal)))
	return light.mix(trace(point, reflected, bounces-1), s.mirror)
}

func firstHit(from, direction vector) (first *sphere, distance float64) {
	const nearest = 1e-6 // or a ray would hit the surface that it starts from
	distance = math.Inf(1)
	for i := range spheres {
		s := &spheres[i]
		toCenter := s.center.minus(from)
		along := toCenter.dot(direction)
		if square := along*along - toCenter.dot(toCenter) + s.radius*s.radius; square > 0 {
			if d := along - math.Sqrt(square); d > nearest && d < distance {
				first, distance = s, d
			}
		}
	}
	return first, distance
}
