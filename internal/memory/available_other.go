//go:build !linux && !darwin

package memory

// Available returns 0: the machine's memory is unknown on this system.
func Available() int64 { return 0 }
