package partitions

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Fault is what in the file keeps a port out of its broadcast group.
type Fault struct {
	Need
	// Line has no Number where the fault is a rule that is missing.
	Line            probe.Line
	Summary, Wanted string
	// remakes is true where the group exists with wrong values, and lasts until opensm starts again.
	remakes bool
	mended  string
}

// groupRates has the Gb/s of each code that opensm takes for a rate. NVIDIA's opensm knows the last two.
var groupRates = []float64{2: 2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600, 800, 1200}

const (
	largestMTU = 5
	usualMTU   = 4
	localScope = 2
)

// GroupFault finds the first. A partition that has no rule at all is no matter of groups, unless it is the default one.
func (f File) GroupFault(needs []Need) (Fault, bool) {
	for _, need := range needs {
		if fault, found := f.groupFault(need, needs); found && f.InUse() {
			fault.Need = need
			return fault, true
		}
	}
	return Fault{}, false
}

func (f File) groupFault(need Need, all []Need) (Fault, bool) {
	rules := f.For(need.Key)
	makers := steps.Where(rules, func(rule probe.PartitionRule) bool { return rule.IPoIB })
	switch {
	case len(rules) == 0:
		return f.noDefault(all), need.Key == probe.DefaultPartition
	case len(makers) == 0:
		return Fault{
			Line: rules[0].Line, mended: f.withFlag(rules[0]), Wanted: text.T("the flag `ipoib` in that rule"),
			Summary: text.F("partition 0x%04x has no IPoIB group: its rule in %s lacks `ipoib`", need.Key, f.Path),
		}, true
	}
	// The first rule with values that opensm takes makes the group, and later ones leave it as it is.
	for _, rule := range makers {
		if _, unusable := f.unusable(rule, need); !unusable {
			return f.beyondPort(rule, need)
		}
	}
	return f.unusable(makers[0], need)
}

func (f File) noDefault(needs []Need) Fault {
	members := "ALL=full"
	// The other hosts on a switch may be kept apart on purpose.
	if slices.ContainsFunc(needs, func(need Need) bool { return need.Port.FarEnd().Switch }) {
		members = fullMembers(steps.Where(needs, func(need Need) bool { return need.Key == probe.DefaultPartition }))
	}
	rule := fmt.Sprintf("Default=0x7fff,ipoib : %s ;", members)
	return Fault{
		Summary: text.F("there is no IPoIB group: %s has no rule for the default partition", f.Path),
		Wanted:  text.F("a line such as `%s`", rule), mended: f.withRule(rule),
	}
}

// codeOf finds the flag that counts, and the code that opensm makes of it: six bits. The seventh lets opensm choose.
func codeOf(rule probe.PartitionRule, name string) (flag probe.PartitionFlag, code int, given bool) {
	for _, each := range rule.Group {
		if each.Name == name {
			flag, code, given = each, int(each.Value&0x3f), each.Value&0x40 == 0
		}
	}
	return flag, code, given
}

// unusable finds a value with which opensm makes no group that IPoIB would look for.
func (f File) unusable(rule probe.PartitionRule, need Need) (Fault, bool) {
	if flag, code, given := codeOf(rule, "rate"); given && (code >= len(groupRates) || groupRates[code] == 0) {
		return f.changing(rule, flag, rateCode(need.Port), text.F("there is no IPoIB group: `%s` in %s is no code for a rate", flag.Written, f.Path)), true
	}
	if flag, code, given := codeOf(rule, "mtu"); given && (code == 0 || code > largestMTU) {
		wanted := usualMTU
		if flag.Value > 2048 {
			wanted = mtuCode(need.Port)
		}
		return f.changing(rule, flag, wanted, text.F("there is no IPoIB group: `%s` in %s is no code for an MTU", flag.Written, f.Path)), true
	}
	scopes := steps.Where(rule.Group, func(flag probe.PartitionFlag) bool { return flag.Name == "scope" && flag.Value > 0 && flag.Value < 16 })
	if len(scopes) > 0 && !slices.ContainsFunc(scopes, func(flag probe.PartitionFlag) bool { return flag.Value == localScope }) {
		summary := text.F("the IPoIB group is not where %s looks for it: %s gives it `%s`", need.Name, f.Path, scopes[0].Written)
		return f.changing(rule, scopes[0], localScope, summary), true
	}
	return Fault{}, false
}

// beyondPort finds a value that the port cannot reach.
func (f File) beyondPort(rule probe.PartitionRule, need Need) (fault Fault, found bool) {
	port := need.Port
	if flag, code, given := codeOf(rule, "rate"); given && port.Rate.Gbps > 0 && groupRates[code] > port.Rate.Gbps {
		fault, found = f.changing(rule, flag, rateCode(port), text.F("%s cannot join the IPoIB group: `%s` in %s means %g Gb/s, and its link has %g",
			port.Label(), flag.Written, f.Path, groupRates[code], port.Rate.Gbps)), true
	} else if flag, code, given := codeOf(rule, "mtu"); given && port.WireMTU() > 0 && 128<<code > port.WireMTU() {
		fault, found = f.changing(rule, flag, mtuCode(port), text.F("%s cannot join the IPoIB group: `%s` in %s means %d bytes, and its link takes %d",
			port.Label(), flag.Written, f.Path, 128<<code, port.WireMTU())), true
	}
	fault.remakes = true
	return fault, found
}

// rateCode is that of the highest rate that the port reaches.
func rateCode(port *probe.Port) int {
	best := 2
	for code, gbps := range groupRates {
		if gbps <= port.Rate.Gbps && gbps > groupRates[best] {
			best = code
		}
	}
	return best
}

func mtuCode(port *probe.Port) int {
	for code := 1; code <= largestMTU; code++ {
		if 128<<code == port.WireMTU() {
			return code
		}
	}
	return usualMTU
}

func (f File) changing(rule probe.PartitionRule, flag probe.PartitionFlag, code int, summary string) Fault {
	wanted := fmt.Sprintf("%s=%d", flag.Name, code)
	mended := f.withHeader(rule, func(header string) string {
		tokens := strings.Split(header, ",")
		for i := 1; i < len(tokens); i++ {
			if strings.TrimSpace(tokens[i]) == flag.Written {
				tokens[i] = strings.Replace(tokens[i], flag.Written, wanted, 1)
			}
		}
		return strings.Join(tokens, ",")
	})
	return Fault{Line: rule.Line, Summary: summary, Wanted: text.F("`%s` in its place", wanted), mended: mended}
}

func (f File) withFlag(rule probe.PartitionRule) string {
	return f.withHeader(rule, func(header string) string {
		flags := strings.TrimRight(header, " \t")
		return flags + ",ipoib" + header[len(flags):]
	})
}
