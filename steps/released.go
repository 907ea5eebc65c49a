package steps

import (
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/topology"
)

// This file keeps the steps compiling that were written against the first release. Nothing in this module uses it.

// OptionLinkType names the option of the linktype step.
//
// Deprecated: use Env.FutureLayer.
const OptionLinkType = "link-type"

// Value returns the last value of an option that is not about ports.
//
// Deprecated: use Key.Get.
func (a Answers) Value(option string) string {
	if values := a[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Int is 0 where there is no answer.
//
// Deprecated: use Key.Get.
func (a Answers) Int(option string) int {
	number, _ := strconv.Atoi(a.Value(option)) // checked when it was parsed
	return number
}

// Is reads a switch.
//
// Deprecated: use Key.Get.
func (a Answers) Is(option string) bool { return a.Value(option) == "true" }

// Asked reports whether an option has been given or asked.
//
// Deprecated: use Key.Asked.
func (a Answers) Asked(option string) bool {
	_, asked := a[option]
	return asked
}

// Bare returns the answer that names no port.
//
// Deprecated: use Key.Get.
func (a Answers) Bare(option string) string {
	return Answers{option: Where(a[option], func(value string) bool { return !strings.Contains(value, "=") })}.Value(option)
}

// Own returns the answer that names a port.
//
// Deprecated: use Key.Own.
func (a Answers) Own(port probe.PortID, option string) (string, bool) {
	for _, value := range slices.Backward(a[option]) {
		if own, found := strings.CutPrefix(value, port.Qualified()+"="); found {
			return own, true
		}
	}
	return "", false
}

// For returns a port's own answer, or else the one for all chosen ports.
//
// Deprecated: use Key.For.
func (e Env) For(port *probe.Port, option string) string {
	if value, own := e.Answers.Own(port.ID, option); own || !e.Chosen(port) {
		return value
	}
	return e.Answers.Bare(option)
}

// Given reports an option that came as a flag or from a file.
//
// Deprecated: use Key.Given.
func (e Env) Given(option string) bool { return e.Preset.Asked(option) }

// With returns the Env with one more answer about a port.
//
// Deprecated: use Key.With.
func (e Env) With(port *probe.Port, option, value string) Env {
	return Word(Option{Name: option}).With(e, port, value)
}

// Open reports that a port has no answer yet.
//
// Deprecated: use Key.Open.
func (e Env) Open(port *probe.Port, option string) bool {
	return Word(Option{Name: option}).Open(e, port)
}

// ModeWillChange reports a port that has been asked to speak the other protocol.
//
// Deprecated: use Env.WillBeReplaced.
func (e Env) ModeWillChange(port *probe.Port) bool { return e.WillBeReplaced(port) }

// OtherEnd finds the port that a port has a link to.
//
// Deprecated: use Env.Map.
func (e Env) OtherEnd(port *probe.Port) (other *probe.Port, certain bool) {
	cable, _ := e.Map.CableAt(port)
	return e.Map.Across(port), cable.Known()
}

// Cables pairs up the chosen ports that have a link to each other.
//
// Deprecated: use Env.Map.
func (e Env) Cables() [][2]*probe.Port {
	var pairs [][2]*probe.Port
	for _, cable := range e.Map.Links(e.Ports) {
		pairs = append(pairs, [2]*probe.Port{cable.Near, cable.Far.Port})
	}
	return pairs
}

// FarEnd says what a link leads to.
//
// Deprecated: use Env.Map.
func (e Env) FarEnd(port *probe.Port) string { return e.Map.FarEnd(port) }

// Cable describes a link.
//
// Deprecated: use Env.Map.
func (e Env) Cable(port *probe.Port) string { return e.Map.Describe(port) }

// SharedSubnet reports whether two ports have addresses in one subnet.
//
// Deprecated: use topology.ShareSubnet.
func SharedSubnet(a, b *probe.Port) bool { return topology.ShareSubnet(a, b) }

type marks []string

// Mark notes that something has been done in this action.
//
// Deprecated: use Noted.
func (n *Notes) Mark(what string) { *notedIn[marks](n) = append(*notedIn[marks](n), what) }

// MarkAfter sets the mark once a change has succeeded.
//
// Deprecated: use Noted and exec.Change.Then.
func (n *Notes) MarkAfter(change *exec.Change, what string) { change.Then(func() { n.Mark(what) }) }

// Marked reports whether it has.
//
// Deprecated: use Noted.
func (n *Notes) Marked(what string) bool { return slices.Contains(*notedIn[marks](n), what) }

// After lists what follows a prefix, in the marks that have more.
//
// Deprecated: use Noted.
func (n *Notes) After(prefix string) []string {
	var rests []string
	for _, mark := range *notedIn[marks](n) {
		if rest, found := strings.CutPrefix(mark, prefix); found && rest != "" {
			rests = append(rests, rest)
		}
	}
	return rests
}

// Between parses a whole number.
//
// Deprecated: use Declare with Number.
func Between(least, most int) func(string) (string, error) {
	return func(typed string) (string, error) {
		number, err := Number(least, most)(typed)
		return strconv.Itoa(number), err
	}
}

// NeedsRoot refuses what only root can do.
//
// Deprecated: use Refuse with CodeNeedsRoot and a whole sentence.
func NeedsRoot(what string) *Refusal {
	return Refuse(CodeNeedsRoot, "%s needs root; start ibwizard again with sudo", what)
}

// List joins names.
//
// Deprecated: use text.List.
func List(names []string) string { return text.List(names) }

// Count writes "1 port" or "2 ports".
//
// Deprecated: use text.Plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
