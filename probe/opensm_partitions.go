package probe

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// DefaultPartition is the key of the partition that every port is in, without the bit for full membership.
const DefaultPartition = 0x7fff

// Partitions is a partitions.conf, as opensm's osm_prtn_config.c reads it.
type Partitions struct {
	Rules []PartitionRule
	// Broken is the line at which opensm gives up; its Number is 0 if there is none.
	Broken Line
}

// PartitionRule is one rule. Several may have one key.
type PartitionRule struct {
	// Line has the name, the key and the flags, which opensm wants on one line.
	Line Line
	Key  uint16
	// IPoIB rules make the broadcast group. Group has its mtu, rate and scope flags, as written.
	IPoIB   bool
	Group   []PartitionFlag
	Members []PartitionMember

	name          string
	fullByDefault bool
}

// PartitionFlag is a flag with a number. Name is spelled out, and Written may be cut short.
type PartitionFlag struct {
	Name, Written string
	Value         uint64
}

// PartitionMember is one port, the subnet manager's own, or all.
type PartitionMember struct {
	Line            Line
	GUID            GUID
	Self, All, Full bool
}

// InUse is false where opensm does as it would without a file: all ports are full members of the default partition.
func (p Partitions) InUse() bool { return len(p.Rules) > 0 && p.Broken.Number == 0 }

// For lists the rules of one partition.
func (p Partitions) For(key uint16) []PartitionRule {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(rule PartitionRule) bool { return rule.Key != key&DefaultPartition })
}

// Membership finds the entry that decides about a port: the last one. Its Line is empty where opensm's defaults decide.
func (p Partitions) Membership(key uint16, port, manager GUID) (entry PartitionMember, member bool) {
	member = key&DefaultPartition == DefaultPartition
	if !p.InUse() {
		return PartitionMember{Full: member}, member
	}
	entry.Full = member && port == manager
	for _, rule := range p.For(key) {
		for _, each := range rule.Members {
			if each.All || (each.GUID == port && port != 0) || (each.Self && port == manager) {
				entry, member = each, true
			}
		}
	}
	return entry, member
}

// ParsePartitions reads the text of a file.
func ParsePartitions(file, content string) Partitions {
	var p Partitions
	open := false
	for i, raw := range strings.Split(content, "\n") {
		line := Line{file, i + 1, strings.TrimSpace(text.Clean(raw))}
		rest, _, _ := strings.Cut(raw, "#")
		for rest = trimBlanks(rest); rest != ""; rest = trimBlanks(rest) {
			part, after, ends := strings.Cut(rest, ";")
			// A semicolon that stands alone makes opensm read past the end of the line, and fail.
			if part == "" || !p.read(line, part, open) {
				p.Broken = line
				return p
			}
			rest, open = after, !ends
		}
	}
	return p
}

// trimBlanks keeps a carriage return, as opensm does.
func trimBlanks(s string) string { return strings.Trim(s, " \t") }

func nameAndValue(token string) (name, value string, hasValue bool) {
	name, value, hasValue = strings.Cut(token, "=")
	return trimBlanks(name), trimBlanks(value), hasValue
}

func (p *Partitions) read(line Line, part string, open bool) bool {
	if !open {
		header, members, found := strings.Cut(part, ":")
		if !found || !p.begin(line, strings.Split(header, ",")) {
			return false
		}
		part = members
	}
	rule := &p.Rules[len(p.Rules)-1]
	for token := range strings.SplitSeq(part, ",") {
		if name, value, _ := nameAndValue(token); name == "mgid" {
			rule.IPoIB = rule.IPoIB || isBroadcastGroup(value)
			return true // the rest of the line is that group's flags
		}
		if !rule.addMember(line, token) {
			return false
		}
	}
	return true
}

var broadcastGroup = regexp.MustCompile(`^ff1.:401b:....:0000:0000:0000:ffff:ffff$`)

func isBroadcastGroup(mgid string) bool {
	address, err := netip.ParseAddr(mgid)
	return err == nil && broadcastGroup.MatchString(address.StringExpanded())
}

func (p *Partitions) begin(line Line, header []string) bool {
	name, id, hasID := nameAndValue(header[0])
	if !hasID && name != "" && name[0] >= '0' && name[0] <= '9' {
		name, id, hasID = "", name, true
	}
	key, err := strconv.ParseUint(id, 0, 64)
	if hasID && err != nil {
		return false
	}
	rule := PartitionRule{Line: line, Key: uint16(key & DefaultPartition), name: name}
	if rule.Key == 0 {
		rule.Key = p.keyFor(name)
	}
	for _, flag := range header[1:] {
		rule.addFlag(flag)
	}
	p.Rules = append(p.Rules, rule)
	return true
}

// keyFor is for a rule without a key: that of an earlier partition of its name, or else the first free one.
func (p *Partitions) keyFor(name string) uint16 {
	if name == "Default" {
		return DefaultPartition
	}
	taken := map[uint16]bool{}
	for _, rule := range p.Rules {
		if taken[rule.Key] = true; name != "" && rule.name == name {
			return rule.Key
		}
	}
	key := uint16(1)
	for taken[key] {
		key++
	}
	return key
}

var leadingNumber = regexp.MustCompile(`^(0[xX][[:xdigit:]]+|\d+)`)

// addFlag takes any start of a flag's name, and passes over what it does not know.
func (r *PartitionRule) addFlag(flag string) {
	name, value, hasValue := nameAndValue(flag)
	for _, known := range []string{"mtu", "rate", "scope"} {
		if strings.HasPrefix(known, name) && hasValue {
			number, _ := strconv.ParseUint(leadingNumber.FindString(value), 0, 64)
			r.Group = append(r.Group, PartitionFlag{Name: known, Written: trimBlanks(flag), Value: number})
			return
		}
	}
	switch {
	case name != "" && strings.HasPrefix("ipoib", name):
		r.IPoIB = true
	case strings.HasPrefix("defmember", name) && hasValue:
		r.fullByDefault = meansFull(value)
	}
}

func meansFull(word string) bool {
	return strings.HasPrefix("full", word) || strings.HasPrefix("both", word)
}

func (r *PartitionRule) addMember(line Line, token string) bool {
	name, how, hasHow := nameAndValue(token)
	member := PartitionMember{Line: line, Full: (hasHow && meansFull(how)) || (!hasHow && r.fullByDefault)}
	switch {
	case strings.HasPrefix("NONE", name):
		return true
	case strings.HasPrefix("ALL_CAS", name):
		member.All = true
	case strings.HasPrefix("ALL_SWITCHES", name), strings.HasPrefix("ALL_ROUTERS", name), name == "ALL_VCAS":
		return true
	case strings.HasPrefix("SELF", name):
		member.Self = true
	default:
		guid, err := strconv.ParseUint(name, 0, 64)
		if member.GUID = GUID(guid); err != nil || guid == 0 {
			return false
		}
	}
	r.Members = append(r.Members, member)
	return true
}
