package probe

import (
	"regexp"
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
}

var (
	serviceInCgroup = regexp.MustCompile(`/(opensm[^/\n]*\.service)`)
	guidArgument    = regexp.MustCompile(` (?:-g ?|--guid[ =])(\w+)`)
)

// OpenSMs lists the running subnet managers.
func (h *Host) OpenSMs() ([]OpenSM, error) {
	processes, err := h.Processes("opensm")
	var found []OpenSM
	for _, process := range processes {
		sm := OpenSM{PID: process.PID, Age: process.Age}
		for _, match := range guidArgument.FindAllStringSubmatch(strings.Join(process.Argv, " "), -1) {
			sm.GUID = ParseGUID(match[1])
		}
		if match := serviceInCgroup.FindStringSubmatch(process.Cgroup); match != nil {
			sm.Unit = match[1]
		}
		found = append(found, sm)
	}
	return found, err
}

// OpenSMLog is how the last run in a log went.
type OpenSMLog struct {
	// Error is the first complaint since it last started or worked.
	Error string
	// BindFailed means that it could not open its port. It blames "another instance" for any such failure.
	BindFailed bool
	Exited     bool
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
			log.Error = strings.Trim(text.Clean(message), "> ")
		case strings.Contains(line, "Exiting SM"):
			log.Exited = true
		}
		log.BindFailed = log.BindFailed || containsAny(line, "osm_opensm_bind", "ERR 2E10", "ERR 5422")
	}
	return log
}

// OpenSMLog reads the log of the opensm for a port. A log can grow by megabytes a second, so only its end is read.
func (h *Host) OpenSMLog(guid GUID) OpenSMLog {
	for _, file := range []string{"/var/log/opensm." + guid.String() + ".log", "/var/log/opensm.log"} {
		if tail, err := h.Tail(file, 8<<10); err == nil {
			return ParseOpenSMLog(tail)
		}
	}
	return OpenSMLog{}
}
