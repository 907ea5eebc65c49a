package probe

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec/text"
)

// Setting is one row of `mlxconfig -e query`, with its values as the tool prints them.
// Default and Current are empty where the firmware does not tell.
type Setting struct{ Name, Default, Current, Next string }

// Changed reports a stored value other than the default.
func (s Setting) Changed() bool { return s.Default != "" && s.Next != "" && s.Next != s.Default }

// Pending reports a stored value that the card does not run with yet.
func (s Setting) Pending() bool { return s.Current != "" && s.Next != "" && s.Next != s.Current }

var (
	anySettingRow = regexp.MustCompile(`^[*\s]\s*(?:RO\s+)?([A-Z]\w{3,}(?:\[[\d.]+\])?)\s+(\S.*)$`)
	// A value that fills its column touches the next.
	settingValue = regexp.MustCompile(`[^\s(]+(?:\(\w+\))?`)
)

// ParseSettingRows reads mlxconfig's table, whichever of its columns the heading names.
func ParseSettingRows(table string) []Setting {
	_, table, _ = strings.Cut(text.CleanLines(table), "Configurations:")
	heading, table, _ := strings.Cut(table, "\n")
	table, _, _ = strings.Cut(table, "-E- ") // the names that could not be read follow
	var settings []Setting
	for line := range strings.SplitSeq(table, "\n") {
		if row := anySettingRow.FindStringSubmatch(line); row != nil {
			settings = append(settings, parseSetting(heading, row[1], row[2]))
		}
	}
	return settings
}

func parseSetting(heading, name, printed string) Setting {
	setting := Setting{Name: name}
	var columns []*string
	if strings.Contains(heading, "Default") {
		columns = append(columns, &setting.Default)
	}
	// Old releases head their only column "Current", though it is the next boot's.
	if strings.Contains(heading, "Current") && strings.Contains(heading, "Next Boot") {
		columns = append(columns, &setting.Current)
	}
	columns = append(columns, &setting.Next)
	values := settingValue.FindAllString(printed, -1)
	if len(values) != len(columns) {
		return Setting{Name: name, Next: strings.Join(strings.Fields(printed), " ")}
	}
	for i, value := range values {
		if value != "N/A" {
			*columns[i] = value
		}
	}
	return setting
}

// Settings lists all that the card stores: what differs from the default, then what is about to return to it, then the rest.
// It takes seconds. It is empty for a card or firmware that stores nothing.
func (c *Card) Settings() ([]Setting, error) {
	table, err := c.wholeTable("-e", "query")
	settings := ParseSettingRows(table)
	rank := func(s Setting) int { return slices.Index([]bool{s.Changed(), s.Pending(), true}, true) }
	slices.SortStableFunc(settings, func(a, b Setting) int { return rank(a) - rank(b) })
	return settings, err
}
