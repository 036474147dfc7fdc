package main

import (
	"runtime/debug"
)

// version is set by the release build.
var version string

// currentVersion falls back on what the Go toolchain recorded, as after "go install".
func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
