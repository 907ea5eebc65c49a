package redact

import (
	"regexp"
	"strings"
)

func isMountTable(file string) bool { return file == "/proc/mounts" || file == "/etc/fstab" }

func isMountUnit(file string) bool { return strings.HasSuffix(file, ".mount") }

var (
	// A source is //SERVER/share, or [USER@]SERVER:path. Ceph and Lustre list several servers, with ports or networks.
	sharedFolder = regexp.MustCompile(`^//([\w.-]+)/`)
	listedServer = regexp.MustCompile(`(?:^|,)((?:[\w.-]+@)?[\w.-]+)(?::\d+)?`)
	lustreNet    = regexp.MustCompile(`@(o2ib|tcp)\d*$`)
	mountAccount = regexp.MustCompile(`\b(username|user|domain)=([^,\s]+)`)
	mountedHost  = regexp.MustCompile(`\bmounthost=([\w.-]+)`)
)

// mountServers finds where the servers' names stand in a mount's source.
func mountServers(source string) (places [][2]int) {
	matches := sharedFolder.FindAllStringSubmatchIndex(source, -1)
	if end := strings.LastIndexByte(source, ':'); matches == nil && end > 0 {
		matches = listedServer.FindAllStringSubmatchIndex(source[:end], -1)
	}
	for _, at := range matches {
		name := lustreNet.ReplaceAllString(source[at[2]:at[3]], "")
		mayBeAddress := hexDigits.MatchString(name) && !strings.HasPrefix(source[at[3]:], ":/")
		if !mayBeAddress {
			places = append(places, [2]int{at[2], at[2] + len(name)})
		}
	}
	return places
}

func (r *redactor) learnMounts(table string) {
	for line := range strings.Lines(table) {
		source, options, _ := strings.Cut(line, " ")
		for _, at := range mountServers(source) {
			r.learnHost(source[at[0]:at[1]])
		}
		for _, match := range mountedHost.FindAllStringSubmatch(options, -1) {
			r.learnHost(match[1])
		}
	}
}

func (r *redactor) mounts(table string) string {
	var changed strings.Builder
	for line := range strings.Lines(table) {
		source, _, _ := strings.Cut(line, " ")
		done := 0
		for _, at := range mountServers(source) {
			changed.WriteString(r.text(line[done:at[0]]) + r.host(line[at[0]:at[1]]))
			done = at[1]
		}
		changed.WriteString(mountAccount.ReplaceAllStringFunc(r.words(line[done:], inSettings), func(option string) string {
			name, account, _ := strings.Cut(option, "=")
			return name + "=" + r.user(account)
		}))
	}
	return changed.String()
}
