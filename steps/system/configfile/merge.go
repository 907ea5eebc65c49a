package configfile

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mergeLines makes in the present text the changes that lead from base to wanted.
// Where a person's edit is in the way, it gives that edit's line number instead.
func mergeLines(base, present, wanted string) (merged string, obstacle int) {
	if base == wanted {
		return present, 0
	}
	present = endLine(present)
	byHand, added := linesNotIn(present, base), linesNotIn(wanted, base)
	for _, line := range added {
		sameSetting := func(other string) bool { return settingOf(other) == settingOf(line) }
		rival := slices.IndexFunc(byHand, sameSetting)
		switch {
		case rival < 0 || slices.ContainsFunc(SplitLines(base), sameSetting):
		case strings.TrimSpace(byHand[rival]) == strings.TrimSpace(line):
			wanted = strings.Replace(wanted, "\n"+line, "\n", 1) // the person was quicker
		default:
			return "", slices.Index(SplitLines(present), byHand[rival]) + 1
		}
	}
	ours, theirs := udiff.Lines(base, wanted), udiff.Lines(base, present)
	if edits, ok := udiff.Merge(ours, theirs); ok {
		if merged, err := udiff.Apply(base, edits); err == nil {
			return merged, 0
		}
	}
	shift := 0
	for _, edit := range theirs {
		if _, ok := udiff.Merge(ours, []udiff.Edit{edit}); !ok {
			return "", strings.Count(present[:edit.Start+shift], "\n") + 1
		}
		shift += len(edit.New) - (edit.End - edit.Start)
	}
	return "", 1
}

// settingOf is a line's first word, which names the setting in every format that ibwizard writes.
func settingOf(line string) string {
	line = strings.TrimSpace(line)
	if end := strings.IndexAny(line, " \t=:"); end > 0 && inEffect(line) {
		return line[:end]
	}
	return line
}

func inEffect(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#' && line[0] != ';'
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func SplitLines(text string) []string { return slices.Collect(strings.Lines(endLine(text))) }

func linesNotIn(text, other string) []string {
	others := SplitLines(other)
	return slices.DeleteFunc(SplitLines(text), func(line string) bool { return slices.Contains(others, line) })
}

// distance counts the lines that only one of two texts has.
func distance(a, b string) int { return len(linesNotIn(a, b)) + len(linesNotIn(b, a)) }
