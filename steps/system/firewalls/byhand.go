package firewalls

import (
	"fmt"
	"net/netip"
	"time"

	"ibwizard/exec"
)

// ByHand has shell lines for a host whose firewall cannot be seen.
type ByHand struct{ Firewalld, Ufw, UfwUndo string }

// RulesByHand lets one address reach one TCP port. firewalld's rule ends after the limit, and ufw's stays until it is deleted.
func RulesByHand(from netip.Addr, port int, limit time.Duration) ByHand {
	s := supposed(Packet{Incoming: true, From: from, Port: port})
	rule := exec.Quote("allow", "from", from.String(), "to", "any", "port", s.port(), "proto", "tcp")
	return ByHand{
		Firewalld: exec.Quote("firewall-cmd", "--add-rich-rule", s.richRule(false), fmt.Sprintf("--timeout=%d", limit/time.Second)),
		Ufw:       fmt.Sprintf("ufw %s", rule), UfwUndo: fmt.Sprintf("ufw delete %s", rule),
	}
}
