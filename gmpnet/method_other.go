//go:build !linux

package gmpnet

var best = handedOff
