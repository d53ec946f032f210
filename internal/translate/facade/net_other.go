//go:build !linux

package facade

func installNetworkHooks() {}
