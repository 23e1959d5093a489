//go:build !linux

package main

import "os/exec"

// endWithParent does nothing: only Linux tells a process that its parent was killed.
func endWithParent(*exec.Cmd) {}
