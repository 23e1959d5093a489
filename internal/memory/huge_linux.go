package memory

import "golang.org/x/sys/unix"

// adviseHugePages is only advice: without them the memory still works.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
