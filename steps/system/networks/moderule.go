package networks

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

var (
	modeAssignment = regexp.MustCompile(`^[^#]*(?:ATTR\{mode\}:?=e?"|echo +)(connected|datagram)`)
	ruleCondition  = regexp.MustCompile(`(\w+)(?:\{([\w/]+)\})?\s*([=!])=\s*"([^"]*)"`)
)

// modeByUdev finds the last rule that sets an interface's IPoIB mode. A rule that runs a program has the last word.
func modeByUdev(d device) (mode string, rule probe.Line) {
	if d.Kind != "ipoib" || d.isPKeyChild() {
		return "", rule
	}
	for _, line := range d.host.Grep(modeAssignment, "/etc/udev/rules.d/*.rules") {
		comesLater := runsProgram(line) || !runsProgram(rule)
		if match := modeAssignment.FindStringSubmatch(line.Text); match != nil && comesLater && ruleApplies(d, line.Text) {
			mode, rule = match[1], line
		}
	}
	return mode, rule
}

func runsProgram(rule probe.Line) bool { return strings.Contains(rule.Text, "RUN") }

// ruleApplies is false for a rule with a condition that it does not know.
func ruleApplies(d device, rule string) bool {
	for _, condition := range ruleCondition.FindAllStringSubmatch(rule, -1) {
		key, attribute, wanted, patterns := condition[1], condition[2], condition[3] == "=", strings.Split(condition[4], "|")
		var value string
		switch key {
		case "ACTION":
			value = "add"
		case "SUBSYSTEM":
			value = "net"
		case "KERNEL", "NAME":
			value = d.Name
		case "KERNELS":
			dir, _ := d.host.RealPath("/sys/class/net/" + d.Name) // CARD/net/NAME
			value = path.Base(path.Dir(path.Dir(dir)))
		case "ATTR":
			value = d.attribute(attribute)
		case "TEST":
			value = when(d.host.Exists(path.Join("/sys/class/net", d.Name, patterns[0])), patterns[0])
		case "DRIVERS":
			value = "any" // enough for the usual "?*"
		default:
			return false
		}
		if slices.ContainsFunc(patterns, func(pattern string) bool { return globMatches(pattern, value) }) != wanted {
			return false
		}
	}
	return true
}

// modeRule sets the IPoIB mode through udev: networkd documents a setting for it, and ignores it.
func modeRule(c Config) ([]configfile.File, error) {
	file := "/etc/udev/rules.d/95-ibwizard-" + c.Name() + ".rules"
	mode, rule := modeByUdev(targetOf(c))
	asWanted := cmp.Or(mode, links.Datagram) == c.Mode
	switch {
	case c.Mode == "" || (asWanted && !c.Port.Host().Exists(file)):
		return nil, nil
	case !asWanted && runsProgram(rule) && rule.File > file:
		return nil, refuseOverruled(c, rule)
	}
	return []configfile.File{{Path: file, Content: lines(fmt.Sprintf(
		`ACTION=="add", SUBSYSTEM=="net", KERNELS=="%s", ATTR{type}=="32", ATTR{dev_port}=="%d", TEST=="create_child", `+
			`RUN+="/bin/sh -c 'echo %s > /sys/class/net/$name/mode'"`, c.Port.ID.PCI, c.Port.ID.Number-1, c.Mode))}}, nil
}
