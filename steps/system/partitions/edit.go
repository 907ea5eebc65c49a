package partitions

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
)

// withHeader edits what stands before a rule's colon. A line may hold several rules.
func (f File) withHeader(rule probe.PartitionRule, edit func(string) string) string {
	lines := strings.Split(f.content, "\n")
	at := rule.Line.Number - 1
	code, comment, hasComment := strings.Cut(lines[at], "#")
	parts := strings.Split(code, ";")
	for i, part := range parts {
		// The part is the rule's if the file, cut off after it, ends with that rule.
		upToHere := probe.ParsePartitions(f.Path, strings.Join(append(slices.Clone(lines[:at]), strings.Join(parts[:i+1], ";")), "\n")).Rules
		header, members, found := strings.Cut(part, ":")
		if found && len(upToHere) > 0 && sameRule(upToHere[len(upToHere)-1], rule) {
			parts[i] = edit(header) + ":" + members
			break
		}
	}
	if lines[at] = strings.Join(parts, ";"); hasComment {
		lines[at] += "#" + comment
	}
	return strings.Join(lines, "\n")
}

func sameRule(a, b probe.PartitionRule) bool {
	return a.Key == b.Key && a.Line.Number == b.Line.Number && slices.Equal(a.Group, b.Group)
}

// withRule adds a rule at the end. The last one before it may lack its semicolon.
func (f File) withRule(rule string) string {
	added := f.with(configfile.ReplaceLine(f.content, 0, rule))
	if repaired, ok := added.Repaired(); ok {
		return repaired.content
	}
	return added.content
}

var lowerCaseMember = regexp.MustCompile(`(?i)\b(all|all_cas|all_switches|self)\s*[=,;]`)

// Repaired mends the slips that have only one meaning. It reports whether opensm would take the file then.
func (f File) Repaired() (File, bool) {
	for f.Broken.Number != 0 {
		lines, at := strings.Split(f.content, "\n"), f.Broken.Number-1
		tries := []string{strings.ReplaceAll(f.content, "\r\n", "\n"), withSemicolonBefore(lines, at), withCapitals(lines, at)}
		i := slices.IndexFunc(tries, func(content string) bool {
			broken := f.with(content).Broken.Number
			return broken == 0 || broken > f.Broken.Number
		})
		if i < 0 {
			return f, false
		}
		f = f.with(tries[i])
	}
	return f, true
}

// withSemicolonBefore ends the rule that is still open at a line. A semicolon that starts that line moves up.
func withSemicolonBefore(lines []string, at int) string {
	lines = slices.Clone(lines)
	if strings.HasPrefix(strings.TrimSpace(lines[at]), ";") {
		lines[at] = strings.Replace(lines[at], ";", "", 1)
	}
	for i := at - 1; i >= 0; i-- {
		code, _, _ := strings.Cut(lines[i], "#")
		if code = strings.TrimRight(code, " \t"); code == "" {
			continue
		}
		if !strings.HasSuffix(code, ";") {
			lines[i] = code + " ;" + lines[i][len(code):]
		}
		break
	}
	return strings.Join(lines, "\n")
}

func withCapitals(lines []string, at int) string {
	lines = slices.Clone(lines)
	lines[at] = lowerCaseMember.ReplaceAllStringFunc(lines[at], strings.ToUpper)
	return strings.Join(lines, "\n")
}

// Mended is the file with its slips and its groups put right, as far as can be. Remakes says that a reload is not enough.
func (f File) Mended(needs []Need) (mended File, remakes bool) {
	if repaired, ok := f.Repaired(); ok {
		f = repaired
	}
	const faultsPerNeed = 6
	for range faultsPerNeed * len(needs) {
		fault, found := f.GroupFault(needs)
		if !found {
			break
		}
		f, remakes = f.with(fault.mended), remakes || fault.remakes
	}
	return f, remakes
}
