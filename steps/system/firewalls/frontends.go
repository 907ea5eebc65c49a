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
	kind, name := s.zoneOrPolicy()
	if name != "" {
		block.Rule = fmt.Sprintf("%s %s, %s", kind, name, block.Rule)
	}
	if s.yieldsToRichRule() {
		block.Allow = exec.Quote("firewall-cmd", "--"+kind+"="+name, "--add-rich-rule", s.richRule(!s.onePort || s.isRefusedByRule()))
	}
}

// zoneOrPolicy has no name for a rule outside them all.
func (s *stop) zoneOrPolicy() (kind, name string) {
	if found := policyChain.FindStringSubmatch(s.chain.Name); found != nil {
		return "policy", found[1]
	}
	return "zone", s.zone()
}

func (s *stop) yieldsToRichRule() bool {
	_, name := s.zoneOrPolicy()
	return name != "" && s.base.Hook != "prerouting"
}

// isRefusedByRule tells a refusal that comes ahead of what a zone allows from the zone's target.
func (s *stop) isRefusedByRule() bool {
	return strings.HasSuffix(s.chain.Name, "_pre") || strings.HasSuffix(s.chain.Name, "_deny")
}

// richRule is put first by the lowest priority. firewalld knows priorities only from 0.7 on.
func (s *stop) richRule(first bool) string {
	words := choose(first, []string{"rule", "priority=-32768"}, []string{"rule"})
	words = append(words, "family="+choose(s.far().Is6(), "ipv6", "ipv4"),
		choose(s.frame.Incoming, "source", "destination"), "address="+s.far().String())
	words = append(words, s.ifOnePort("port", "port="+s.port(), "protocol=tcp")...)
	return strings.Join(append(words, "accept"), " ")
}

func (s *stop) isProxmox() bool {
	inSecurityGroup := hasPrefix(s.chain.Name, "GROUP-") && s.passed("PVEFW-")
	return s.table.Name == "proxmox-firewall" || hasPrefix(s.chain.Name, "PVEFW-") || inSecurityGroup
}

// allowInProxmox stores a rule, because the firewall's service rewrites its chains every few seconds.
func (s *stop) allowInProxmox(host *probe.Host) string {
	argv := []string{
		"pvesh", "create", "/nodes/" + proxmoxNode(host) + "/firewall/rules",
		"--type", choose(s.frame.Incoming, "in", "out"), "--action", "ACCEPT", "--iface", s.frame.Link,
		choose(s.frame.Incoming, "--source", "--dest"), s.far().String(),
	}
	argv = append(argv, s.ifOnePort("--proto", "tcp", "--dport", s.port())...)
	return exec.Quote(append(argv, "--enable", "1")...)
}

func proxmoxNode(host *probe.Host) string {
	node, _, _ := strings.Cut(host.Value("/proc/sys/kernel/hostname"), ".")
	return cmp.Or(node, "localhost")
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
	return s.ufwRule()
}

func (s *stop) ufwRule() string {
	argv := []string{
		"ufw", "prepend", "allow", choose(s.frame.Incoming, "in", "out"), "on", s.frame.Link,
		choose(s.frame.Incoming, "from", "to"), s.far().String(),
	}
	if s.onePort && s.frame.Incoming {
		argv = append(argv, "to", "any")
	}
	return exec.Quote(append(argv, s.ifOnePort("port", s.port(), "proto", "tcp")...)...)
}
