package main

import "math"

// A vector is a point, a direction, or a color's red, green and blue.
type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(k float64) vector { return vector{a.x * k, a.y * k, a.z * k} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector           { return a.times(1 / math.Sqrt(a.dot(a))) }

// mix goes the given part of the way from a to b.
func (a vector) mix(b vector, part float64) vector { return a.plus(b.minus(a).times(part)) }
