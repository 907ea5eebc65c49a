package networks

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// setting is one KEY=VALUE line of a file that has [sections].
type setting struct {
	section, key, value string
	line                probe.Line
}

func (s setting) is(section, key string) bool { return s.section == section && s.key == key }

// settings are in the order in which they are read.
type settings []setting

// last is the one that counts of a setting that has a single value. It is the zero setting where there is none.
func (all settings) last(section, key string) setting {
	for _, s := range slices.Backward(all) {
		if s.is(section, key) {
			return s
		}
	}
	return setting{}
}

// list collects a setting that may be repeated. An empty value takes back those before it.
func (all settings) list(section, key string) settings {
	var found settings
	for _, s := range all {
		if s.is(section, key) {
			if found = append(found, s); s.value == "" {
				found = nil
			}
		}
	}
	return found
}

// sectionsAnd matches section headings and some keys. The other lines may hold secrets, which must not reach a bundle.
func sectionsAnd(keys string) *regexp.Regexp {
	return regexp.MustCompile(`^\s*(\[[\w-]+\]\s*$|(` + keys + `)\s*=)`)
}

// matchingLines is Grep for one file, with an error where it is there and cannot be read.
func matchingLines(host *probe.Host, file string, pattern *regexp.Regexp) ([]probe.Line, error) {
	matches, err := host.Matches(file, pattern)
	if err != nil && !exec.Missing(err) {
		return nil, err
	}
	var found []probe.Line
	for _, match := range matches {
		digits, line, _ := strings.Cut(match, ":")
		number, _ := strconv.Atoi(digits)
		found = append(found, probe.Line{File: file, Number: number, Text: strings.TrimSpace(text.Clean(line))})
	}
	return found, nil
}

func readSettings(host *probe.Host, file string, pattern *regexp.Regexp) (settings, error) {
	found, err := matchingLines(host, file, pattern)
	var all settings
	var section string
	for _, line := range found {
		if key, value, assigns := strings.Cut(line.Text, "="); assigns {
			all = append(all, setting{section, strings.TrimSpace(key), strings.TrimSpace(value), line})
		} else {
			section = strings.Trim(line.Text, "[]")
		}
	}
	return all, err
}

// layeredFiles lists the files of some folders in the order of their names. A file hides its namesakes in later folders.
func layeredFiles(host *probe.Host, ending string, dirs ...string) ([]string, error) {
	byName := map[string]string{}
	for _, dir := range dirs {
		names, err := host.List(dir)
		if err != nil && !exec.Missing(err) {
			return nil, err
		}
		for _, name := range names {
			if strings.HasSuffix(name, ending) && !strings.HasPrefix(name, ".") {
				byName[name] = cmp.Or(byName[name], path.Join(dir, name))
			}
		}
	}
	var files []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, byName[name])
	}
	return files, nil
}

// placeOf is FILE:LINE, or only the file where the line is not known.
func placeOf(line probe.Line) string {
	if line.Number == 0 {
		return line.File
	}
	return fmt.Sprintf("%s:%d", line.File, line.Number)
}

func meansYes(value string) bool {
	return slices.Contains([]string{"1", "y", "yes", "t", "true", "on"}, strings.ToLower(value))
}

func meansNo(value string) bool {
	return slices.Contains([]string{"0", "n", "no", "f", "false", "off"}, strings.ToLower(value))
}

// prefixOr parses an address, and gives one that has no length the length that its manager assumes.
func prefixOr(written string, assumed func(netip.Addr) int) netip.Prefix {
	if address, err := netip.ParseAddr(written); err == nil {
		return netip.PrefixFrom(address, assumed(address))
	}
	prefix, _ := netip.ParsePrefix(written) // not valid for what is no address
	return prefix
}

// classLength is the length that goes with an address's class.
func classLength(address netip.Addr) int {
	switch {
	case !address.Is4():
		return address.BitLen()
	case address.As4()[0] < 128:
		return 8
	case address.As4()[0] < 192:
		return 16
	}
	return 24
}

const codeCannotConfigure = "cannot-configure"

func refuseOverruled(c Config, line probe.Line) error {
	return steps.Refuse(codeCannotConfigure, "%s on %s (%q) would overrule what is asked for %s; change or remove that line first",
		placeOf(line), c.Port.Host().Label(), line.Text, c.Name())
}

func refuseShared(c Config, line probe.Line, name, other string) error {
	return steps.Refuse(codeCannotConfigure, "%s on %s (%q) configures both %s and %s, so it cannot hold a setting for one of them; "+
		"narrow it so that it leaves %[4]s out, and try again", placeOf(line), c.Port.Host().Label(), line.Text, name, other)
}

// cannotAsk explains why nothing can be planned: any file might be a rival to one that could not be seen.
func cannotAsk(host *probe.Host, manager string, err error) error {
	if !host.Root() {
		return steps.Refuse(steps.CodeNeedsRoot, "reading the configuration of %s needs root; start ibwizard again with sudo", manager)
	}
	return steps.Refuse(codeCannotConfigure, "the configuration of %s on %s is not known: %v", manager, host.Label(), err)
}

func refuseNotEnabled(host *probe.Host, service string) error {
	return steps.Refuse(codeCannotConfigure, "%s does not start at boot on %s, so an address would not last; "+
		"`systemctl enable %[1]s` changes that", service, host.Label())
}
