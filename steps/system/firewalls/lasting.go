package firewalls

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/probe"
)

const maxIncludedFiles = 256

var (
	savedRules = map[string][]string{
		"ip":  {"/etc/iptables/rules.v4", "/etc/sysconfig/iptables", "/etc/iptables/iptables.rules"},
		"ip6": {"/etc/iptables/rules.v6", "/etc/sysconfig/ip6tables", "/etc/iptables/ip6tables.rules"},
	}
	iptablesLines = regexp.MustCompile(`^\s*\*|DROP|REJECT`)
	// iptablesNoise is what the listing adds to a rule as a person writes it, and the counts of a saved one.
	iptablesNoise = regexp.MustCompile(`\[\d+:\d+\]|/(32|128)\b|-m (tcp|icmp6?)\b|--reject-with \S+|"`)
	iptablesNames = strings.NewReplacer("icmp-type echo-request", "icmp-type 8", "icmp-type echo-reply", "icmp-type 0",
		"icmpv6-type echo-request", "icmpv6-type 128", "icmpv6-type echo-reply", "icmpv6-type 129")

	nftLines   = regexp.MustCompile(`\b(include|table|chain|drop|reject)\b`)
	nftInclude = regexp.MustCompile(`^include\s+"([^"]+)"`)
	nftTable   = regexp.MustCompile(`^\s*(?:add\s+)?table\s+(?:(\w+)\s+)?([^\s{]+)\s*\{?`)
	nftChain   = regexp.MustCompile(`^\s*chain\s+([^\s{]+)\s*\{?`)
	nftCommand = regexp.MustCompile(`^\s*(?:add|insert)\s+(?:rule|chain)\s+(?:(ip6?|inet|arp|netdev)\s+)?(\S+)\s+([^\s{]+)`)
	nftNoise   = regexp.MustCompile(`packets \d+ bytes \d+|\bwith (icmp\w*( type)? \S+|tcp reset)|\bmeta\b|/(32|128)\b|["{},]`)
)

// gist is a rule's words in one order and spelling, as the tools reorder flags and sets.
func gist(rule string, noise *regexp.Regexp) string {
	words := strings.Fields(noise.ReplaceAllString(rule, " "))
	for i, word := range words {
		if n, err := strconv.ParseUint(word, 0, 64); err == nil {
			words[i] = strconv.FormatUint(n, 10)
		} else if word == "ipv6-icmp" {
			words[i] = "icmpv6"
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func (s *stop) lastingInIptables(host *probe.Host, words string, files ...string) string {
	if s.rule == nil {
		words = fmt.Sprintf(":%s DROP", s.chain.Name)
	}
	wanted, table := gist(words, iptablesNoise), ""
	for _, line := range host.Grep(iptablesLines, files...) {
		if name, opens := strings.CutPrefix(line.Text, "*"); opens {
			table = name
		} else if table == s.table.Name && gist(iptablesNames.Replace(line.Text), iptablesNoise) == wanted {
			return line.String()
		}
	}
	return ""
}

func (s *stop) lastingInUfw(host *probe.Host, words string) string {
	if s.rule != nil && !hasPrefix(s.chain.Name, "ufw-reject-", "ufw6-reject-", "ufw-skip-to-policy-", "ufw6-skip-to-policy-") {
		return s.lastingInIptables(host, words, "/etc/ufw/*.rules")
	}
	policy := regexp.MustCompile(`^DEFAULT_` + choose(s.frame.Incoming, "INPUT", "OUTPUT") + `_POLICY="?(DROP|REJECT)`)
	if lines := host.Grep(policy, "/etc/default/ufw"); len(lines) > 0 {
		return lines[0].String()
	}
	return ""
}

// nftScript lists the lines that place or drop, with included files in their place.
func nftScript(host *probe.Host, glob string, seen map[string]bool) []probe.Line {
	if seen[glob] || len(seen) >= maxIncludedFiles {
		return nil
	}
	seen[glob] = true
	var lines []probe.Line
	for _, line := range host.Grep(nftLines, glob) {
		found := nftInclude.FindStringSubmatch(line.Text)
		switch {
		case found == nil:
			lines = append(lines, line)
		case path.IsAbs(found[1]):
			lines = append(lines, nftScript(host, found[1], seen)...)
		default:
			lines = append(lines, nftScript(host, path.Join("/etc", found[1]), seen)...)
		}
	}
	return lines
}

func (s *stop) lastingInNftables(host *probe.Host, words string) string {
	type place struct{ family, table, chain string }
	words, _, _ = strings.Cut(words, "#")
	wanted, home := gist(words, nftNoise), place{s.table.Family, s.table.Name, s.chain.Name}
	seen := map[string]bool{}
	var at place
	for _, line := range append(nftScript(host, "/etc/nftables.conf", seen), nftScript(host, "/etc/sysconfig/nftables.conf", seen)...) {
		code, _, _ := strings.Cut(line.Text, "#")
		for statement := range strings.SplitSeq(code, ";") {
			if found := nftTable.FindStringSubmatch(statement); found != nil {
				at, statement = place{family: cmp.Or(found[1], "ip"), table: found[2]}, statement[len(found[0]):]
			}
			if found := nftChain.FindStringSubmatch(statement); found != nil {
				at.chain, statement = found[1], statement[len(found[0]):]
			}
			if found := nftCommand.FindStringSubmatch(statement); found != nil {
				at, statement = place{cmp.Or(found[1], "ip"), found[2], found[3]}, statement[len(found[0]):]
			}
			if at == home && gist(statement, nftNoise) == wanted {
				return line.String()
			}
		}
	}
	return ""
}
