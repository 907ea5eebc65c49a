package steps

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ibwizard/probe"
)

// Answers maps an option to its values. One about a port is written PORT=VALUE.
// An option with no value was asked, and left open.
type Answers map[string][]string

// Value returns the last value of an option that is not about ports.
func (a Answers) Value(option string) string {
	if values := a[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Int is 0 where there is no answer.
func (a Answers) Int(option string) int {
	number, _ := strconv.Atoi(a.Value(option)) // checked when it was parsed
	return number
}

// Is reads a switch.
func (a Answers) Is(option string) bool { return a.Value(option) == "true" }

// Asked reports whether an option has been given or asked.
func (a Answers) Asked(option string) bool {
	_, asked := a[option]
	return asked
}

// Bare returns the answer that names no port.
func (a Answers) Bare(option string) string {
	for _, value := range slices.Backward(a[option]) {
		if !strings.Contains(value, "=") {
			return value
		}
	}
	return ""
}

// Own returns the answer that names a port.
func (a Answers) Own(port probe.PortID, option string) (string, bool) {
	for _, value := range slices.Backward(a[option]) {
		if own, found := strings.CutPrefix(value, port.Qualified()+"="); found {
			return own, true
		}
	}
	return "", false
}

func (a Answers) mention(port probe.PortID) bool {
	for option := range a {
		if value, _ := a.Own(port, option); value != "" {
			return true
		}
	}
	return false
}

// Over returns the answers of base, with every option that is given here replaced.
func (a Answers) Over(base Answers) Answers {
	merged := Answers{}
	maps.Copy(merged, base)
	maps.Copy(merged, a)
	return merged
}

// Lasting leaves out what is never stored.
func (a Answers) Lasting(options []Option) Answers {
	lasting := Answers{}
	for _, option := range options {
		values := Where(a[option.Name], func(value string) bool { return value != "" && !strings.HasSuffix(value, "=") })
		if !option.Transient && len(values) > 0 {
			lasting[option.Name] = values
		}
	}
	return lasting
}
