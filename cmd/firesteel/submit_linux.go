package main

import (
	"os/exec"
	"runtime"
	"syscall"
)

// endWithParent has job told to end if this process is killed.
func endWithParent(job *exec.Cmd) {
	runtime.LockOSThread() // the kernel watches the thread that starts it
	job.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
