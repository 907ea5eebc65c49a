package probe

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Unlimited is the size of a limit that there is not.
const Unlimited int64 = math.MaxInt64

// Caller is the user other than root who has started this program, directly or through sudo.
type Caller struct {
	host *Host
	UID  int
	// dir is in /proc, and belongs to the nearest process that runs as the user.
	dir string
}

// Caller is not found for root's own login. It walks up the process tree, since sudo sets limits of its own.
func (h *Host) Caller() (Caller, bool) {
	self, err := h.Self()
	if err != nil || self.UID != 0 {
		return Caller{h, self.UID, "/proc/self"}, err == nil
	}
	for pid, depth := self.PID, 0; pid > 1 && depth < 64; depth++ {
		dir := "/proc/" + strconv.Itoa(pid)
		status := h.processStatus(dir)
		// The second is the effective one. The first is the user's even in sudo itself.
		if ids := strings.Fields(status["Uid"]); len(ids) > 1 && ids[1] != "0" {
			uid, err := strconv.Atoi(ids[1])
			return Caller{h, uid, dir}, err == nil
		}
		pid, _ = strconv.Atoi(status["PPid"])
	}
	return Caller{}, false
}

func (h *Host) processStatus(dir string) map[string]string {
	status, _ := h.Text(dir + "/status")
	return fields(status)
}

// MemoryLockLimit is that of the user's session, in bytes.
func (c Caller) MemoryLockLimit() (bytes int64, limited bool) { return c.host.memoryLockLimit(c.dir) }

// MemoryLockLimit is this process's limit in bytes. Root is not held to it.
func (h *Host) MemoryLockLimit() (bytes int64, limited bool) { return h.memoryLockLimit("/proc/self") }

var lockedMemory = regexp.MustCompile(`Max locked memory\s+(\d+)`)

func (h *Host) memoryLockLimit(dir string) (bytes int64, limited bool) {
	limits, _ := h.Text(dir + "/limits")
	match := lockedMemory.FindStringSubmatch(limits)
	if match == nil {
		return 0, false
	}
	bytes, err := strconv.ParseInt(match[1], 10, 64)
	return bytes, err == nil
}

// name comes from the environment, which knows the users of a directory service too.
func (c Caller) name() string {
	self, _ := c.host.Self()
	environment, _ := c.host.Text("/proc/" + strconv.Itoa(self.PID) + "/environ")
	values := map[string]string{}
	for setting := range strings.SplitSeq(environment, "\x00") {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	if self.UID == 0 {
		return values["SUDO_USER"]
	}
	return cmp.Or(values["LOGNAME"], values["USER"])
}

// LimitLine is a line for pam_limits about locked memory. Its Number is 0 where there is none.
type LimitLine struct {
	Line
	Bytes int64
	rank  int
}

var memlockLine = regexp.MustCompile(`^\s*([^#\s]+)\s+(soft|hard|-)\s+memlock\s+(unlimited|infinity|-1|\d{1,15})\b`)

// MemoryLockLines finds the lines that decide the limits of the user's next login.
// A user's own line beats a group's, and that beats the one for all. Among equals the last counts.
func (c Caller) MemoryLockLines() (soft, hard LimitLine) {
	for _, line := range c.host.Grep(memlockLine, "/etc/security/limits.conf", "/etc/security/limits.d/*.conf") {
		match := memlockLine.FindStringSubmatch(line.Text)
		if match == nil {
			continue
		}
		limit := LimitLine{line, Unlimited, c.rank(match[1])}
		if kib, err := strconv.ParseInt(match[3], 10, 64); err == nil && kib >= 0 {
			limit.Bytes = kib << 10
		}
		if match[2] != "hard" && limit.rank >= max(soft.rank, forAll) {
			soft = limit
		}
		if match[2] != "soft" && limit.rank >= max(hard.rank, forAll) {
			hard = limit
		}
	}
	return soft, hard
}

const (
	forOthers = iota
	forAll
	forGroup
	forUser
)

func (c Caller) rank(domain string) int {
	group, isGroup := strings.CutPrefix(domain, "@")
	switch {
	case domain == "*":
		return forAll
	case isGroup && c.inGroup(group):
		return forGroup
	case !isGroup && (domain == c.name() || inRange(domain, c.UID)):
		return forUser
	}
	return forOthers
}

func (c Caller) inGroup(group string) bool {
	status := c.host.processStatus(c.dir)
	gids := strings.Fields(status["Gid"] + " " + status["Groups"])
	if strings.Contains(group, ":") {
		return slices.ContainsFunc(gids, func(digits string) bool {
			gid, err := strconv.Atoi(digits)
			return err == nil && inRange(group, gid)
		})
	}
	return slices.ContainsFunc(c.host.Grep(regexp.MustCompile("^"+regexp.QuoteMeta(group)+":"), "/etc/group"), func(line Line) bool {
		parts := strings.Split(line.Text, ":")
		return len(parts) > 2 && slices.Contains(gids, parts[2])
	})
}

// inRange reads "MIN:MAX", "MIN:" and ":EXACT".
func inRange(domain string, id int) bool {
	from, to, isRange := strings.Cut(domain, ":")
	least, err := strconv.Atoi(cmp.Or(from, to))
	most, _ := strconv.Atoi(to)
	return isRange && err == nil && id >= least && (to == "" || id <= most)
}

// WithoutLimit is a line for pam_limits with its value lifted, and all else as it was.
func WithoutLimit(line string) string {
	match := memlockLine.FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	return line[:match[6]] + "unlimited" + line[match[7]:]
}
