package netfilter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_.][A-Za-z0-9_./-]*$`)
	counts     = regexp.MustCompile(` packets \d+ bytes \d+`)
	hookLine   = regexp.MustCompile(`(?m)^\s*type \w+ hook .*$`)
	hookDevice = regexp.MustCompile(` devices? (.*) priority `)
	dormant    = regexp.MustCompile(`(?m)^\tflags .*\bdormant\b`)
)

// Nameable reports whether nft reads each name back as one word. It parses its arguments anew, as a script.
func Nameable(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !identifier.MatchString(name) })
}

func listChain(host *probe.Host, table *Table, chain *Chain) string {
	if !Nameable(table.Family, table.Name, chain.Name) {
		return ""
	}
	return host.Query(exec.Run("nft", "-a", "list", "chain", table.Family, table.Name, chain.Name)).Text
}

// Words is a rule as its tool lists it, without the counts. It is empty if the tool does not say.
func Words(host *probe.Host, table *Table, chain *Chain, rule *Rule) string {
	if table.Program != "" {
		return text.Clean(rule.Text)
	}
	for line := range strings.Lines(listChain(host, table, chain)) {
		words, found := strings.CutSuffix(strings.TrimSpace(line), fmt.Sprintf(" # handle %d", rule.Handle))
		if found && !strings.HasSuffix(words, "{") {
			return text.Clean(counts.ReplaceAllString(words, ""))
		}
	}
	return ""
}

// Devices names the interfaces of a chain at the ingress or egress hook.
func Devices(host *probe.Host, table *Table, chain *Chain) []string {
	if chain.Devices != nil {
		return chain.Devices
	}
	found := hookDevice.FindStringSubmatch(hookLine.FindString(listChain(host, table, chain)))
	if found == nil {
		return nil
	}
	return strings.FieldsFunc(found[1], func(r rune) bool { return strings.ContainsRune(`={}", `, r) })
}

// Dormant reports whether a table is switched off.
func Dormant(host *probe.Host, table *Table) bool {
	return table.Flagged && Nameable(table.Family, table.Name) &&
		dormant.MatchString(host.Query(exec.Run("nft", "list", "table", table.Family, table.Name)).Text)
}
