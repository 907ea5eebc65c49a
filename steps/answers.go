package steps

import (
	"fmt"
	"maps"
	"slices"

	"ibwizard/probe"
)

// Answer is one value of an option. It has been parsed, once, into the option's type.
type Answer struct {
	// Port is the lasting name of the port that it is about; empty for all chosen ports.
	Port string
	// Value is nil for a question that was left open.
	Value any
}

// String is the answer as a flag takes it: [PORT=]VALUE.
func (a Answer) String() string {
	var value string
	if a.Value != nil {
		value = fmt.Sprint(a.Value)
	}
	if a.Port == "" {
		return value
	}
	return a.Port + "=" + value
}

// Sheet has the answers by the name of their option. An option with none was asked, and left open. Steps read it through a Key.
type Sheet map[string][]Answer

// Answers is a Sheet as it is spelled in flags and files.
type Answers map[string][]string

// Asked reports whether an option has been given or asked.
func (s Sheet) Asked(option string) bool {
	_, asked := s[option]
	return asked
}

// find gives the last answer that is about a port, or with an empty name about none.
func (s Sheet) find(option, port string) (Answer, bool) {
	for _, answer := range slices.Backward(s[option]) {
		if answer.Port == port {
			return answer, true
		}
	}
	return Answer{}, false
}

// Mentions reports that a port has an answer of its own.
func (s Sheet) Mentions(port probe.PortID) bool {
	for option := range s {
		if answer, _ := s.find(option, port.Qualified()); answer.Value != nil {
			return true
		}
	}
	return false
}

// Over returns the answers of base, with every option that is given here replaced.
func (s Sheet) Over(base Sheet) Sheet {
	merged := Sheet{}
	maps.Copy(merged, base)
	maps.Copy(merged, s)
	return merged
}

// With returns a copy with more answers to an option.
func (s Sheet) With(option string, more ...Answer) Sheet {
	return Sheet{option: slices.Concat(s[option], more)}.Over(s)
}

// Lasting leaves out what is never stored.
func (s Sheet) Lasting(options []Option) Sheet {
	lasting := Sheet{}
	for _, option := range options {
		given := Where(s[option.Name], func(answer Answer) bool { return answer.Value != nil })
		if !option.Transient && len(given) > 0 {
			lasting[option.Name] = given
		}
	}
	return lasting
}

// Spelled writes each answer as a flag takes it.
func (s Sheet) Spelled() Answers {
	spelled := Answers{}
	for option, answers := range s {
		spelled[option] = nil
		for _, answer := range answers {
			spelled[option] = append(spelled[option], answer.String())
		}
	}
	return spelled
}
