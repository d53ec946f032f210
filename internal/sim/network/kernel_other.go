//go:build !linux

package network

import "errors"

// Supported says whether sockets can be in memory on this system.
const Supported = false

const reusePort = 0

func makeSocketFile(string) error         { return errors.ErrUnsupported }
func fileIdentity(string) (string, error) { return "", errors.ErrUnsupported }
func kernelHasPort(bool, uint16) bool     { return false }
func kernelHasName(string) bool           { return false }
