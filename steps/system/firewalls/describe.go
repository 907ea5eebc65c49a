package firewalls

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/netfilter"
)

// describe names a stop in the terms of the program that manages its chain.
func describe(host *probe.Host, s *stop) Block {
	block := Block{Certain: s.certain}
	words := s.words(host)
	if s.table.Program == "" {
		block.Firewall, block.Allow = "nftables", s.allowInNftables()
		block.Rule = fmt.Sprintf("table %s %s, chain %s: %s", s.table.Family, s.table.Name, s.chain.Name, words)
	} else {
		block.Firewall, block.Allow = "iptables", s.allowInIptables()
		block.Rule = fmt.Sprintf("%s -t %s %s", s.table.Program, s.table.Name, words)
	}
	switch {
	case s.isFirewalld():
		s.inFirewalld(&block)
	case s.isProxmox():
		block.Firewall, block.Allow = "pve-firewall", s.allowInProxmox(host)
	case s.isUfw():
		block.Firewall, block.Allow = "ufw", cmp.Or(s.allowInUfw(), block.Allow)
		block.Lasting = s.lastingInUfw(host, words)
	case s.table.Program == "":
		block.Lasting = s.lastingInNftables(host, words)
	default:
		block.Lasting = s.lastingInIptables(host, words, savedRules[s.table.Family]...)
	}
	block.Rule, block.Lasting = text.Clean(block.Rule), text.Clean(block.Lasting)
	if text.Clean(block.Allow) != block.Allow {
		block.Allow = ""
	}
	return block
}

func (s *stop) words(host *probe.Host) string {
	switch {
	case s.rule != nil:
		return cmp.Or(netfilter.Words(host, s.table, s.chain, s.rule), fmt.Sprintf("handle %d", s.rule.Handle))
	case s.table.Program != "":
		return exec.Quote("-P", s.chain.Name, "DROP")
	}
	return "policy drop"
}

func (s *stop) far() netip.Addr { return choose(s.frame.Incoming, s.frame.From, s.frame.To) }

// farAddresses adds the group through which an IPv6 address is found.
func (s *stop) farAddresses() []string {
	if far := s.far(); far.Is6() && !s.frame.Incoming && !s.onePort {
		return []string{far.String(), solicitedNode(far).String()}
	}
	return []string{s.far().String()}
}

func (s *stop) passed(prefixes ...string) bool {
	return slices.ContainsFunc(s.trail, func(chain string) bool { return hasPrefix(chain, prefixes...) })
}

func hasPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// allowInNftables inserts into the base chain, because an accept anywhere else would not end it.
func (s *stop) allowInNftables() string {
	if !netfilter.Nameable(s.table.Name, s.base.Name) || strings.ContainsAny(s.frame.Link, `"\*`) {
		return ""
	}
	field := choose(s.frame.Incoming, "saddr", "daddr")
	field = choose(s.frame.isARP(), fmt.Sprintf("arp %s ip", field), s.frame.family()+" "+field)
	addresses := s.farAddresses()
	far := choose(len(addresses) > 1, "{ "+strings.Join(addresses, ", ")+" }", addresses[0])
	match := fmt.Sprintf(`%s "%s" %s %s`, choose(s.frame.Incoming, "iifname", "oifname"), s.frame.Link, field, far)
	rule := strings.Join(slices.Concat([]string{match}, s.ifOnePort("tcp", "dport", s.port()), []string{"accept"}), " ")
	return exec.Quote("nft", "insert", "rule", s.table.Family, s.table.Name, s.base.Name, rule)
}

func (s *stop) allowInIptables() string {
	argv := []string{s.table.Program}
	if s.table.Name != "filter" {
		argv = append(argv, "-t", s.table.Name)
	}
	return exec.Quote(slices.Concat(argv, []string{"-I", s.base.Name}, s.matchInIptables(), []string{"-j", "ACCEPT"})...)
}

func (s *stop) matchInIptables() []string {
	link, far := choose(s.frame.Incoming, "-i", "-o"), choose(s.frame.Incoming, "-s", "-d")
	return append([]string{link, s.frame.Link, far, strings.Join(s.farAddresses(), ",")}, s.ifOnePort("-p", "tcp", "--dport", s.port())...)
}
