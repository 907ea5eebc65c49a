// Package stanzas reads the configuration of ifupdown and ifupdown2, and works out what it does to an interface.
package stanzas

import (
	"path"
	"slices"
	"strings"

	"ibwizard/probe"
)

// Option is one setting of a stanza. With backslashes, it runs on to the line End.
type Option struct {
	probe.Line
	End        int
	Key, Value string
	// Inherited options are written in a template, which other stanzas may share.
	Inherited bool
}

// Stanza is one iface line and the options under it.
type Stanza struct {
	Head                 probe.Line
	Name, Family, Method string
	Options              []Option
	// Template is the stanza that it inherits from, if any.
	Template string
	// End is the number of its last line.
	End int
}

// Interface is the name without an alias, such as ib0 for ib0:1.
func (s Stanza) Interface() string {
	name, _, _ := strings.Cut(s.Name, ":")
	return name
}

// Find lists the options that have one of the keys.
func (s Stanza) Find(keys ...string) []Option {
	return slices.DeleteFunc(slices.Clone(s.Options), func(o Option) bool { return !slices.Contains(keys, o.Key) })
}

// ForIPv6 goes by the address too, since ifquery prints no family.
func (s Stanza) ForIPv6() bool {
	return s.Family == "inet6" || slices.ContainsFunc(s.Find("address"), func(o Option) bool { return strings.Contains(o.Value, ":") })
}

// Dynamic reports a method, such as dhcp, by which addresses come from elsewhere.
func (s Stanza) Dynamic() bool { return !slices.Contains([]string{"static", "manual", ""}, s.Method) }

// Config is all files, in the order in which they are read.
type Config struct {
	Stanzas []Stanza
	// Starts has the auto or allow-hotplug line of each name.
	Starts map[string]probe.Line
	// mappings are the mapping lines, whose scripts choose a stanza at boot.
	mappings []Option
}

// Renaming finds the line that has an interface set up by a stanza of another name.
func (c Config) Renaming(netdev string) (probe.Line, bool) {
	for name, line := range c.Starts {
		if strings.HasPrefix(name, netdev+"=") {
			return line, true
		}
	}
	for _, mapping := range c.mappings {
		for _, pattern := range strings.Fields(mapping.Value) {
			if matches, _ := path.Match(pattern, netdev); matches {
				return mapping.Line, true
			}
		}
	}
	return probe.Line{}, false
}

// Of lists the stanzas of an interface and of its aliases.
func (c Config) Of(netdev string) []Stanza {
	return slices.DeleteFunc(slices.Clone(c.Stanzas), func(s Stanza) bool { return s.Interface() != netdev })
}

// Started reports a name that a boot brings up.
func (c Config) Started(name string) bool {
	_, started := c.Starts[name]
	return started
}

var memberKeys = []string{"bridge-ports", "bond-slaves", "slaves", "ovs-ports", "ovs-bonds"}

// Membership finds the line that makes an interface part of a bridge or a bond at boot.
func (c Config) Membership(netdev string) (probe.Line, bool) {
	for _, s := range c.Stanzas {
		for _, option := range s.Find(memberKeys...) {
			if c.Started(s.Name) && slices.Contains(strings.Fields(option.Value), netdev) {
				return option.Line, true
			}
		}
		if joins := s.Find("bond-master", "ovs-bridge"); s.Name == netdev && len(joins) > 0 {
			return joins[0].Line, true
		}
	}
	return probe.Line{}, false
}

// Parse takes the lines of all files, with each sourced file after the line that names it.
func Parse(lines []probe.Line) Config {
	config := Config{Starts: map[string]probe.Line{}}
	open := false
	for _, option := range logicalLines(lines) {
		words := strings.Fields(option.Value)
		switch key := option.Key; {
		case key == "iface" && len(words) > 0:
			config.Stanzas, open = append(config.Stanzas, config.newStanza(option, words)), true
		case key == "auto" || key == "allow-auto" || key == "allow-hotplug":
			for _, name := range words {
				config.Starts[name] = option.Line
			}
			open = false
		case key == "mapping":
			config.mappings, open = append(config.mappings, option), false
		case strings.HasPrefix(key, "allow-") || strings.HasPrefix(key, "source") || slices.Contains(otherSections, key):
			open = false
		case open:
			last := &config.Stanzas[len(config.Stanzas)-1]
			last.Options, last.End = append(last.Options, option), option.End
		}
	}
	return config
}

var otherSections = []string{"rename", "vlan", "no-auto-down", "no-scripts"}

func (c Config) newStanza(head Option, words []string) Stanza {
	s := Stanza{Head: head.Line, Name: words[0], End: head.End}
	if i := slices.Index(words, "inherits"); i > 0 && i+1 < len(words) {
		for _, template := range c.Of(words[i+1]) {
			s.Family, s.Method, s.Options = template.Family, template.Method, slices.Clone(template.Options)
		}
		for j := range s.Options {
			s.Options[j].Inherited = true
		}
		s.Template, words = words[i+1], words[:i]
	}
	if len(words) > 1 {
		s.Family = words[1]
	}
	if len(words) > 2 {
		s.Method = words[2]
	}
	return s
}

// logicalLines leaves out comments, and joins the lines that end in a backslash.
func logicalLines(lines []probe.Line) []Option {
	var options []Option
	for i := 0; i < len(lines); i++ {
		option := Option{Line: lines[i], End: lines[i].Number}
		option.Text = strings.TrimSpace(option.Text)
		if strings.HasPrefix(option.Text, "#") {
			continue
		}
		for strings.HasSuffix(option.Text, `\`) && i+1 < len(lines) && lines[i+1].Number == option.End+1 {
			i++
			option.Text, option.End = strings.TrimSuffix(option.Text, `\`)+" "+strings.TrimSpace(lines[i].Text), lines[i].Number
		}
		if option.Text = strings.TrimSpace(option.Text); option.Text == "" {
			continue
		}
		key := strings.Fields(option.Text)[0]
		option.Key, option.Value = strings.ReplaceAll(key, "_", "-"), strings.TrimSpace(option.Text[len(key):])
		options = append(options, option)
	}
	return options
}

// Lines numbers a text.
func Lines(file, content string) []probe.Line {
	var lines []probe.Line
	for line := range strings.Lines(content) {
		lines = append(lines, probe.Line{File: file, Number: len(lines) + 1, Text: strings.TrimSpace(line)})
	}
	return lines
}
