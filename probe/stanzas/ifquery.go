package stanzas

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// telling matches the lines that bear on addresses, MTU and mode. Any other could hold a password.
var telling = regexp.MustCompile(`^\s*((source|source-directory|auto|allow-\w+|iface|mapping)\s|(address|netmask|mtu)[:\s]|` +
	`(pre-|post-)?up:?\s.*(\bip\s+(-\S+\s+)*[al]|\bifconfig\s|/sys/class/net/))`)

// Outline reads the files' telling lines.
func Outline(host *probe.Host, two bool) Config {
	return probe.Fact(host, "ifupdown-outline", func() Config {
		lines, _ := Reader{host, two, func(file string) []probe.Line { return host.Grep(telling, file) }}.Read()
		return Parse(lines)
	})
}

// Unreadable is ifupdown's refusal of its files, for which it brings up no interface at all.
type Unreadable struct{ Complaint string }

func (u Unreadable) Error() string { return u.Complaint }

// Query asks ifquery for the stanzas that a boot runs for an interface. Their options have no file or line.
func Query(host *probe.Host, two bool, netdev string) ([]Stanza, error) {
	if two {
		return queryTwo(host, netdev)
	}
	auto, err := started(host, "--allow=auto")
	if err != nil {
		return nil, err
	}
	hotplug, err := started(host, "--allow=hotplug")
	if err != nil {
		return nil, err
	}
	var found []Stanza
	names := slices.Concat(auto, hotplug)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		heads := slices.DeleteFunc(Outline(host, false).Of(netdev), func(s Stanza) bool { return s.Name != name })
		if len(heads) == 0 {
			continue
		}
		output := ifquery(host, name)
		if err := output.Failed(); err != nil {
			return nil, err
		}
		found = append(found, splitOptions(output.Text, heads)...)
	}
	return found, nil
}

func ifquery(host *probe.Host, args ...string) exec.Output {
	if file := BootFile(host); file != MainFile {
		args = append([]string{"-i", file}, args...)
	}
	return host.Query(exec.Run(append([]string{"ifquery"}, args...)...))
}

func started(host *probe.Host, class string) ([]string, error) {
	output := ifquery(host, "--list", class)
	if strings.Contains(output.Text, "couldn't read interfaces file") && !strings.Contains(output.Text, "Permission denied") {
		first, _, _ := strings.Cut(output.Text, "\n")
		return nil, Unreadable{text.Clean(strings.TrimPrefix(first, "ifquery: "))}
	}
	return strings.Fields(output.Text), output.Failed()
}

// splitOptions restores the stanzas, whose options ifupdown prints as one list and without their methods.
func splitOptions(output string, heads []Stanza) []Stanza {
	blank := Stanza{Name: heads[0].Name, Method: "manual"}
	var found []Stanza
	for _, head := range heads {
		if head.Method == "static" {
			blank.Method = "static"
		}
		if head.Dynamic() {
			found = append(found, Stanza{Name: head.Name, Method: head.Method})
		}
	}
	found = append(found, blank)
	for _, line := range Lines("", output) {
		key, value, _ := strings.Cut(line.Text, ": ")
		if slices.Contains([]string{"address", "mtu"}, key) && len(found[len(found)-1].Find(key)) > 0 {
			found = append(found, blank)
		}
		last := &found[len(found)-1]
		last.Options = append(last.Options, Option{Line: probe.Line{Text: key + " " + value}, Key: key, Value: value})
	}
	return found
}

func queryTwo(host *probe.Host, netdev string) ([]Stanza, error) {
	output := ifquery(host, netdev)
	if strings.Contains(output.Text, "cannot find interfaces") {
		return nil, nil
	}
	if err := output.Failed(); err != nil {
		return nil, err
	}
	// It prints auto lines, and not allow-hotplug ones.
	answer := Parse(Lines("", output.Text))
	if !answer.Started(netdev) && !strings.HasPrefix(Outline(host, true).Starts[netdev].Text, "allow-") {
		return nil, nil
	}
	return answer.Of(netdev), nil
}

var messageOrName = regexp.MustCompile(`^(ifquery: |error: main exception|[\w.:-]+\s*$)`)

// WithoutSecrets keeps of ifquery's output what Query reads.
func WithoutSecrets(output string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(output)), func(line string) bool {
		return !telling.MatchString(line) && !messageOrName.MatchString(line)
	}), "")
}
