package probe

import (
	"regexp"
	"strings"
	"time"

	"ibwizard/exec"
)

// Uptime is 0 where it cannot be read.
func (h *Host) Uptime() time.Duration {
	seconds, _, _ := strings.Cut(h.Value("/proc/uptime"), " ")
	uptime, _ := time.ParseDuration(seconds + "s")
	return uptime
}

var previousBoot = regexp.MustCompile(`(?m)^\s*-1 ([0-9a-f]{32}) `)

// PreviousBoot is the id of the boot before this one, without dashes. Only a journal that is kept on disk knows it.
func (h *Host) PreviousBoot() (id string, known bool) {
	match := previousBoot.FindStringSubmatch(h.Query(exec.Run("journalctl", "--quiet", "--no-pager", "--list-boots")).Text)
	if match == nil {
		return "", false
	}
	return match[1], true
}
