package memory

import "golang.org/x/sys/unix"

// Available returns the bytes of memory that the machine has, or 0 if it cannot tell.
func Available() int64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return int64(bytes)
}
