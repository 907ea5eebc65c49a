package firewalls

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

// The chains of firewalld's zones and policies. Over iptables, their names lack the table's.
var (
	zoneChain   = regexp.MustCompile(`^(?:filter_IN|mangle_PRE|IN|PRE)_(.+)$`)
	policyChain = regexp.MustCompile(`^(?:filter_IN|filter_OUT|mangle_PRE)_policy_(.+?)(?:_(?:pre|log|deny|allow|post))?$`)
)

func (s *stop) isFirewalld() bool {
	if s.table.Program == "" {
		return hasPrefix(s.table.Name, "firewalld")
	}
	return s.passed("INPUT_ZONES", "PREROUTING_ZONES")
}

// zone is the first that the packet entered.
func (s *stop) zone() string {
	for _, chain := range s.trail {
		if found := zoneChain.FindStringSubmatch(chain); found != nil && !hasPrefix(found[1], "policy_") {
			return found[1]
		}
	}
	return ""
}

// inFirewalld keeps the plain command for a rule outside the zones and policies, which firewall-cmd cannot overrule.
func (s *stop) inFirewalld(block *Block) {
	block.Firewall = "firewalld"
	if s.table.Name == "firewalld_policy_drop" {
		block.Allow = exec.Quote("firewall-cmd", "--panic-off")
		return
	}
	kind, name := "zone", s.zone()
	if found := policyChain.FindStringSubmatch(s.chain.Name); found != nil {
		kind, name = "policy", found[1]
	}
	if name == "" {
		return
	}
	block.Rule = fmt.Sprintf("%s %s, %s", kind, name, block.Rule)
	if s.base.Hook == "prerouting" {
		return
	}
	// The lowest priority puts the rule ahead of the zone's own refusals.
	rule := fmt.Sprintf("rule priority=-32768 family=%s %s address=%s accept",
		choose(s.far().Is6(), "ipv6", "ipv4"), choose(s.frame.Incoming, "source", "destination"), s.far())
	block.Allow = exec.Quote("firewall-cmd", "--"+kind+"="+name, "--add-rich-rule", rule)
}

func (s *stop) isProxmox() bool {
	inSecurityGroup := hasPrefix(s.chain.Name, "GROUP-") && s.passed("PVEFW-")
	return s.table.Name == "proxmox-firewall" || hasPrefix(s.chain.Name, "PVEFW-") || inSecurityGroup
}

// allowInProxmox stores a rule, because the firewall's service rewrites its chains every few seconds.
func (s *stop) allowInProxmox(host *probe.Host) string {
	node, _, _ := strings.Cut(host.Value("/proc/sys/kernel/hostname"), ".")
	return exec.Quote("pvesh", "create", "/nodes/"+cmp.Or(node, "localhost")+"/firewall/rules",
		"--type", choose(s.frame.Incoming, "in", "out"), "--action", "ACCEPT", "--iface", s.frame.Link,
		choose(s.frame.Incoming, "--source", "--dest"), s.far().String(), "--enable", "1")
}

func (s *stop) passedUfwRules() bool { return s.passed("ufw-user-", "ufw6-user-") }

func (s *stop) isUfw() bool {
	return hasPrefix(s.chain.Name, "ufw-", "ufw6-") || s.rule == nil && s.passedUfwRules()
}

// allowInUfw is empty for a rule of before.rules, which comes ahead of all that the ufw command can add.
func (s *stop) allowInUfw() string {
	if !s.passedUfwRules() {
		return ""
	}
	return exec.Quote("ufw", "prepend", "allow", choose(s.frame.Incoming, "in", "out"), "on", s.frame.Link,
		choose(s.frame.Incoming, "from", "to"), s.far().String())
}
