package tune

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// enoughToLock is the kernel's own default since Linux 5.16. Before that it was 64 KiB, in which hardly an RDMA program starts.
const enoughToLock = 8 << 20

// shortage is a calling user who may lock too little memory.
type shortage struct {
	host  *probe.Host
	uid   int
	bytes int64
	// lowLines set the limit at login. undecided is true where no line sets the soft limit, or none the hard one.
	lowLines  []probe.LimitLine
	undecided bool
}

func shortageOn(host *probe.Host) (shortage, bool) {
	caller, found := host.Caller()
	if !found {
		return shortage{}, false
	}
	bytes, limited := caller.MemoryLockLimit()
	if !limited || bytes >= enoughToLock {
		return shortage{}, false
	}
	soft, hard := caller.MemoryLockLines()
	isLow := func(line probe.LimitLine) bool { return line.Number > 0 && line.Bytes < enoughToLock }
	return shortage{
		host: host, uid: caller.UID, bytes: bytes,
		lowLines: slices.Compact(steps.Where([]probe.LimitLine{soft, hard}, isLow)), undecided: soft.Number == 0 || hard.Number == 0,
	}, true
}

var lowersLimit = regexp.MustCompile(`^\s*ulimit\s+(-[SH]\s+)?-[SH]*l\s+\d+`)

func (s shortage) finding(env steps.Env) steps.Finding {
	finding := memlockLimited.OnHost(s.host, "the calling user on %s may lock only %s of memory, too little for RDMA programs",
		s.host.Label(), text.Size(s.bytes)).
		Saw("`ulimit -l` is %d for user %d", s.bytes>>10, s.uid).Wanted("unlimited, or at least %s", text.Size(enoughToLock))
	for _, line := range s.lowLines {
		finding = finding.Saw("%s", line.Line)
	}
	inProfiles := s.host.Grep(lowersLimit, "/etc/profile", "/etc/profile.d/*.sh", "/etc/bash.bashrc", "/etc/bashrc")
	for _, line := range inProfiles {
		finding = finding.Saw("%s", line)
	}
	switch {
	case len(s.lowLines) > 0 || (s.undecided && len(inProfiles) == 0):
		return finding.Do("`sudo %s` lifts the limit. Then log in again.", env.Command("doctor", "--fix"))
	case len(inProfiles) > 0:
		return finding.As(steps.Warning, steps.Warn).Do("Take the `ulimit` command out of %s, and log in again.", inProfiles[0].File)
	}
	return finding.As(steps.Warning, steps.Warn).Saw("/etc/security gives new logins enough").
		Do("Log in again. If it stays so, look for `ulimit -l` in the user's profile, " +
			"or for LimitMEMLOCK in the unit that starts the session.")
}

// planEdits lifts the value in each line that is too low, since a line for all would not override a user's or a group's.
func (s shortage) planEdits() (exec.Plan, error) {
	var files []string
	for _, line := range s.lowLines {
		files = append(files, line.File)
	}
	var plan exec.Plan
	for _, file := range slices.Compact(files) {
		content, err := s.host.Text(file)
		if err != nil {
			return nil, err
		}
		info, err := s.host.Info(file)
		if err != nil {
			return nil, err
		}
		lines := strings.Split(content, "\n")
		for _, line := range s.lowLines {
			if line.File == file && line.Number <= len(lines) {
				lines[line.Number-1] = probe.WithoutLimit(lines[line.Number-1])
			}
		}
		edit, err := s.host.PlanFile(file, strings.Join(lines, "\n"), info.Mode.Perm())
		if err != nil {
			return nil, err
		}
		plan = append(plan, edit...)
	}
	return plan, nil
}

// needsLimitsFile waits for the next round where that very file is being edited.
func (s shortage) needsLimitsFile(requested bool) bool {
	edited := slices.ContainsFunc(s.lowLines, func(line probe.LimitLine) bool { return line.File == limitsFile.Path })
	return !edited && (s.undecided || requested)
}
