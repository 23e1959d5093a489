package memory

import (
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// Available returns the bytes of memory that the machine has, or the limit of
// this process's control group if that is lower. It returns 0 if it cannot tell.
func Available() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	groups, _ := os.ReadFile("/proc/self/cgroup") // without it, there is no limit
	return cgroupLimit("/sys/fs/cgroup", string(groups), int64(info.Totalram)*int64(info.Unit))
}

// cgroupLimit lowers limit to that of each listed group and its ancestors.
func cgroupLimit(root, groups string, limit int64) int64 {
	for line := range strings.Lines(groups) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		file, ok := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller] // v2, v1
		for group = path.Clean("/" + group); ok; group, ok = path.Dir(group), group != "/" {
			text, _ := os.ReadFile(path.Join(root, controller, group, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}
