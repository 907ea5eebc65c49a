package probe

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec/text"
)

// OpenSM is one running opensm.
type OpenSM struct {
	PID int
	// GUID is 0 where the command line names no port.
	GUID GUID
	// Unit is empty for one that was started by hand.
	Unit string
	Age  time.Duration
	// Args follow the program's name.
	Args []string
}

var serviceInCgroup = regexp.MustCompile(`/(opensm[^/\n]*\.service)`)

// OpenSMs lists the running subnet managers.
func (h *Host) OpenSMs() ([]OpenSM, error) {
	processes, err := h.Processes("opensm")
	var found []OpenSM
	for _, process := range processes {
		sm := OpenSM{PID: process.PID, Age: process.Age, Args: process.Argv[min(1, len(process.Argv)):]}
		for _, option := range ParseOpenSMArguments(sm.Args) {
			if option.Name == "guid" {
				sm.GUID = ParseGUID(option.Value)
			}
		}
		if match := serviceInCgroup.FindStringSubmatch(process.Cgroup); match != nil {
			sm.Unit = match[1]
		}
		found = append(found, sm)
	}
	return found, err
}

// OpenSMSysconfig holds the settings of the scripts that start opensm outside Debian's own package.
const OpenSMSysconfig = "/etc/sysconfig/opensm"

var (
	readsSysconfig = regexp.MustCompile(`^[^#]*` + OpenSMSysconfig)
	usesGUIDs      = regexp.MustCompile(`^[^#]*\$\{?GUIDS\b`)
)

// OpenSMLauncherTakesGUIDs reports a launcher that starts an opensm for each port in the GUIDS of the sysconfig file.
// It reads the script: openSUSE's sysconfig file describes an init script that is gone, and does not tell.
func (h *Host) OpenSMLauncherTakesGUIDs() bool {
	launchers := []string{"/usr/libexec/opensm-launch", "/usr/lib/opensm-launch"}
	return len(h.Grep(usesGUIDs, launchers...)) > 0 && len(h.Grep(readsSysconfig, launchers...)) > 0
}

// OpenSMLog is how the last run in a log went.
type OpenSMLog struct {
	// Error is the first complaint since it last started or worked.
	Error string
	// BindFailed means that it could not open its port. It blames "another instance" for any such failure.
	BindFailed bool
	Exited     bool
	// Inactive means that it was told to do nothing.
	Inactive bool
}

// ParseOpenSMLog reads the end of a log, or opensm's own output.
func ParseOpenSMLog(tail string) OpenSMLog {
	var log OpenSMLog
	for line := range strings.Lines(tail) {
		switch {
		case containsAny(line, "SUBNET UP", "-> OpenSM "):
			log = OpenSMLog{}
		case containsAny(line, "ERR ", "No local ports", "Error from") && log.Error == "":
			message := line[strings.LastIndex(line, "->")+1:]
			log.Error = strings.Trim(WithoutOpenSMKeys(text.Clean(message)), "> ")
		case strings.Contains(line, "Exiting SM"):
			log.Exited = true
		case strings.Contains(line, "-> Entering "):
			log.Inactive = strings.Contains(line, "NOTACTIVE")
		}
		log.BindFailed = log.BindFailed || containsAny(line, "osm_opensm_bind", "ERR 2E10", "ERR 5422")
	}
	return log
}

// logTail is all that is read of a log, which can grow by megabytes a second.
const logTail = 8 << 10

// OpenSMLog reads the first that it can of some logs, and else the usual one of the opensm for a port.
func (h *Host) OpenSMLog(guid GUID, files ...string) OpenSMLog {
	for _, file := range append(files, "/var/log/opensm."+guid.String()+".log", "/var/log/opensm.log") {
		if tail, err := h.Tail(file, logTail); err == nil {
			return ParseOpenSMLog(tail)
		}
	}
	return OpenSMLog{}
}

// RefusedJoin is a port that opensm has kept out of a partition's broadcast group.
type RefusedJoin struct {
	Port GUID
	Key  uint16
	Said string
}

var (
	refusedGroup = regexp.MustCompile(`ERR 1B1[12]: .*MGID:? ff12:401b:([[:xdigit:]]{4})::ffff:ffff`)
	refusedPort  = regexp.MustCompile(`[Pp]ort (0x[[:xdigit:]]+)`)
)

// ParseRefusedJoins lists those since opensm last started or read its files.
func ParseRefusedJoins(tail string) []RefusedJoin {
	var refused []RefusedJoin
	for line := range strings.Lines(tail) {
		if containsAny(line, "SUBNET UP", "-> OpenSM ") {
			refused = nil
		}
		if group, port := refusedGroup.FindStringSubmatch(line), refusedPort.FindStringSubmatch(line); group != nil && port != nil {
			key, _ := strconv.ParseUint(group[1], 16, 16)
			refused = append(refused, RefusedJoin{ParseGUID(port[1]), uint16(key) & DefaultPartition, text.Clean(group[0])})
		}
	}
	return refused
}

// RefusedJoins reads a log.
func (h *Host) RefusedJoins(file string) []RefusedJoin {
	tail, _ := h.Tail(file, logTail)
	return ParseRefusedJoins(tail)
}
