package netfilter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	priorities = map[string]int{"raw": -300, "mangle": -150, "nat": -100, "filter": 0, "security": 50}
	builtIn    = []string{"PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"}
	argument   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)
	targets    = map[string]Kind{
		"ACCEPT": Accept, "DROP": Drop, "REJECT": Drop, "RETURN": Return, "NOTRACK": Untrack,
		"SNAT": Accept, "MASQUERADE": Accept, "DNAT": Redirect, "REDIRECT": Redirect, "NETMAP": Redirect,
		"MARK": Remark, "CONNMARK": Remark, "HMARK": Remark,
		"LOG": Count, "NFLOG": Count, "ULOG": Count, "TRACE": Count, "AUDIT": Count, "CT": Count, "SET": Count,
		"TCPMSS": Count, "CHECKSUM": Count, "DSCP": Count, "TOS": Count, "CLASSIFY": Count, "TTL": Count, "HL": Count,
		"TEE": Count, "SECMARK": Count, "CONNSECMARK": Count,
	}
)

// ParseIptables reads the output of iptables-save (family ip) or ip6tables-save (ip6).
func ParseIptables(listing, family, program string) []*Table {
	var tables []*Table
	var table *Table
	var chains map[string]*Chain
	for line := range strings.Lines(listing) {
		line = strings.TrimSpace(line)
		args := argument.FindAllString(line, -1)
		switch {
		case strings.HasPrefix(line, "*"):
			table, chains = &Table{Family: family, Name: line[1:], Program: program}, map[string]*Chain{}
		case table == nil:
		case line == "COMMIT":
			tables, table = append(tables, table), nil
		case strings.HasPrefix(line, ":") && len(args) > 1:
			chain := iptablesChain(table.Name, args[0][1:], args[1])
			table.Chains, chains[chain.Name] = append(table.Chains, chain), chain
		case len(args) > 1 && args[0] == "-A" && chains[args[1]] != nil:
			chain := chains[args[1]]
			chain.Rules = append(chain.Rules, Rule{Text: line, Statements: iptablesRule(options(args[2:]), family, chains)})
		}
	}
	return tables
}

func iptablesChain(table, name, policy string) *Chain {
	chain := &Chain{Name: name, Priority: priorities[table], NAT: table == "nat", Drops: policy == "DROP"}
	if policy != "-" && slices.Contains(builtIn, name) {
		chain.Hook = strings.ToLower(name)
	}
	if chain.NAT && (name == "INPUT" || name == "POSTROUTING") {
		chain.Priority = 100
	}
	return chain
}

// option is a flag of a rule, with what follows it.
type option struct {
	name    string
	values  []string
	negated bool
}

func (o option) value() string { return strings.Join(o.values, " ") }

func options(args []string) []option {
	var all []option
	negated := false
	for i, arg := range args {
		// Free text is listed without quotes if it is one word, even one that starts with a dash.
		isText := i > 0 && (args[i-1] == "--comment" || strings.HasSuffix(args[i-1], "log-prefix"))
		switch {
		case arg == "!" && !isText:
			negated = true
		case strings.HasPrefix(arg, "-") && !isText:
			all, negated = append(all, option{name: arg, negated: negated}), false
		case len(all) > 0:
			last := &all[len(all)-1]
			last.values = append(last.values, arg)
		}
	}
	return all
}

// plainModules test nothing but what their options say.
var plainModules = []string{
	"tcp", "udp", "icmp", "icmp6", "multiport", "state", "conntrack", "comment", "limit", "length",
	"iprange", "addrtype", "pkttype", "mark", "ttl", "hl",
}

func iptablesRule(all []option, family string, chains map[string]*Chain) []Statement {
	var statements []Statement
	module := ""
	for i, o := range all {
		switch {
		case o.name == "-j" || o.name == "-g":
			return append(statements, iptablesTarget(o, all[i+1:], chains))
		case o.name == "-m":
			if module = o.value(); !slices.Contains(plainModules, module) {
				statements = append(statements, equals(moduleFields[module], "1"))
			}
		case module != "" && !slices.Contains(plainModules, module):
		default:
			test := iptablesTest(o, family)
			if o.negated {
				test.Operator = map[string]string{"==": "!=", "in": "!"}[test.Operator]
			}
			statements = append(statements, test)
		}
	}
	return statements
}

// moduleFields names the header that a module needs. Other modules test a field that is not understood.
var moduleFields = map[string]string{"rt": "rt type"}

func iptablesTarget(jump option, rest []option, chains map[string]*Chain) Statement {
	name := jump.value()
	switch {
	case jump.name == "-g":
		return Statement{Kind: Goto, Target: name}
	case chains[name] != nil:
		return Statement{Kind: Jump, Target: name}
	case name == "CT" && slices.ContainsFunc(rest, func(o option) bool { return o.name == "--notrack" }):
		return Statement{Kind: Untrack}
	case name == "MARK" && len(rest) == 1 && rest[0].name == "--set-xmark":
		value, mask, _ := strings.Cut(rest[0].value(), "/")
		bits, err := strconv.ParseUint(value, 0, 32)
		cleared, maskErr := strconv.ParseUint(mask, 0, 32)
		if err == nil && maskErr == nil {
			return Statement{Kind: Mark, Value: bits, Mask: cleared}
		}
	}
	return Statement{Kind: cmp.Or(targets[name], Divert)}
}

func iptablesTest(o option, family string) Statement {
	value := o.value()
	lower := strings.Split(strings.ToLower(value), ",")
	switch o.name {
	case "--comment", "--limit-burst":
		return Statement{Kind: Count}
	case "--limit":
		return Statement{Kind: Limit}
	case "-i", "-o":
		if stem, wild := strings.CutSuffix(value, "+"); wild {
			value = stem + "*"
		}
		return equals(fmt.Sprintf("meta %sifname", o.name[1:]), value)
	case "-s", "-d":
		field := family + " " + o.name[1:] + "addr"
		if address, mask, _ := strings.Cut(value, "/"); strings.ContainsAny(mask, ".:") {
			return masked(equals(field, address), mask)
		}
		return equals(field, value)
	case "--src-range", "--dst-range":
		return ranges(family+" "+o.name[2:3]+"addr", value, "-")
	case "-p":
		return equals("meta l4proto", value)
	case "-f":
		return equals("ip frag-off", "1")
	case "--dport", "--dports", "--sport", "--sports":
		return ranges(fmt.Sprintf("th %s", o.name[2:7]), value, ":")
	case "--length":
		return ranges("meta length", value, ":")
	case "--tcp-flags":
		mask, set, _ := strings.Cut(strings.ToLower(value), " ")
		test := masked(equals("tcp flags"), strings.Split(mask, ",")...)
		test.Elements = []Element{{Terms: []Term{{Words: strings.Split(set, ",")}}}}
		return test
	case "--icmp-type", "--icmpv6-type":
		protocol := strings.TrimSuffix(o.name[2:], "-type")
		typeField, codeField := fmt.Sprintf("%s type", protocol), fmt.Sprintf("%s code", protocol)
		if value == "any" {
			return ranges(typeField, "0:255", ":")
		}
		if kind, code, found := strings.Cut(value, "/"); found {
			return Statement{
				Kind: Test, Operator: "==", Keys: []Key{{Name: typeField}, {Name: codeField}},
				Elements: []Element{{Terms: []Term{{Words: []string{kind}}, {Words: []string{code}}}}},
			}
		}
		return equals(typeField, value)
	case "--state", "--ctstate":
		return equals("ct state", lower...)
	case "--src-type", "--dst-type":
		return equals(fmt.Sprintf("fib %saddr type", o.name[2:3]), lower...)
	case "--pkt-type":
		return equals("meta pkttype", value)
	case "--mark":
		bits, mask, _ := strings.Cut(value, "/")
		return masked(equals("meta mark", bits), cmp.Or(mask, "0xffffffff"))
	case "--hl-eq":
		return equals("ip6 hoplimit", value)
	case "--ttl-eq":
		return equals("ip ttl", value)
	}
	return Statement{Kind: Opaque}
}

func masked(test Statement, mask ...string) Statement {
	test.Keys[0].Mask = mask
	return test
}

// ranges reads a list such as 22,80:90.
func ranges(field, values, dash string) Statement {
	test := equals(field)
	for value := range strings.SplitSeq(values, ",") {
		first, last, _ := strings.Cut(value, dash)
		test.Elements = append(test.Elements, Element{Terms: []Term{{Words: []string{first}, Last: last}}})
	}
	return test
}
