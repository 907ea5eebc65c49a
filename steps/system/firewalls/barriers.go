package firewalls

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Barrier is a Block in the way of one TCP connection. Its Allow lets only that port pass, where that is enough.
type Barrier struct {
	Block
	// File is where Proxmox keeps its rules, and Line is Allow as it is written there.
	File, Line string
	// Opening lets the connection pass for a while. It is nil except for firewalld and ufw.
	Opening *exec.Opening
}

// Barriers lists all that stops the packet which opens a TCP connection, since a host may run several firewalls.
// The limit is how long an Opening may last.
func Barriers(host *probe.Host, packet Packet, limit time.Duration) ([]Barrier, error) {
	stops, err := stopsOf(host, packet)
	var barriers []Barrier
	for _, s := range stops {
		s.onePort = !s.frame.discovery
		barrier := Barrier{Block: describe(host, s)}
		if barrier.Allow != "" {
			barrier.Opening = s.opening(limit)
		}
		if s.isProxmox() && barrier.Allow != "" {
			barrier.File, barrier.Line = text.Clean("/etc/pve/nodes/"+proxmoxNode(host)+"/host.fw"), s.lineInProxmox()
		}
		barriers = append(barriers, barrier)
	}
	barriers = append(barriers, unlisted(host, packet, limit)...)
	for _, barrier := range barriers {
		if barrier.Opening != nil {
			barrier.Opening.Host = host.Name()
		}
	}
	return barriers, err
}

func (s *stop) port() string { return strconv.Itoa(s.frame.Port) }

// ifOnePort gives the words that narrow a rule to the packet's port, where that is wanted.
func (s *stop) ifOnePort(words ...string) []string { return choose(s.onePort, words, nil) }

func (s *stop) opening(limit time.Duration) *exec.Opening {
	switch {
	case !s.onePort:
		return nil
	case s.isFirewalld() && s.yieldsToRichRule():
		kind, name := s.zoneOrPolicy()
		return openingInFirewalld("--"+kind+"="+name, s.richRule(s.isRefusedByRule()), limit)
	case s.isUfw() && s.passedUfwRules() && s.table.Program != "":
		return s.openingInUfw(limit)
	}
	return nil
}

// openingInFirewalld is a runtime rule. firewalld itself drops it after the limit, whatever becomes of its keeper.
func openingInFirewalld(place, rule string, limit time.Duration) *exec.Opening {
	command := func(verb string, more ...string) exec.Command {
		return exec.Run(append([]string{"firewall-cmd", place, verb, rule}, more...)...)
	}
	return &exec.Opening{
		Has:   command("--query-rich-rule"),
		Open:  command("--add-rich-rule", fmt.Sprintf("--timeout=%d", limit/time.Second)),
		Close: command("--remove-rich-rule"),
		Limit: limit, Expires: true,
	}
}

// openingInUfw goes straight into the chain of ufw's own rules. The ufw command would write it to disk, where it outlasts
// a power cut, and would merge it with a like rule of the user's.
func (s *stop) openingInUfw(limit time.Duration) *exec.Opening {
	chain := choose(s.far().Is6(), "ufw6", "ufw") + "-user-" + choose(s.frame.Incoming, "input", "output")
	command := func(verb string) exec.Command {
		argv := append([]string{s.table.Program, "-w", verb, chain}, s.matchInIptables()...)
		return exec.Run(append(argv, "-m", "comment", "--comment", "ibwizard", "-j", "ACCEPT")...)
	}
	return &exec.Opening{Has: command("-C"), Open: command("-I"), Close: command("-D"), Limit: limit}
}

func (s *stop) lineInProxmox() string {
	words := []string{
		choose(s.frame.Incoming, "IN", "OUT"), "ACCEPT", "-i", s.frame.Link, choose(s.frame.Incoming, "-source", "-dest"), s.far().String(),
	}
	return strings.Join(append(words, s.ifOnePort("-p", "tcp", "-dport", s.port())...), " ")
}
