package replay

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// toolQuery is a command in one spelling: what it asks about, and the names of the rows that it wants.
type toolQuery struct {
	words []string
	// names is empty for the whole table.
	names []string
	// rowName is empty for a line that is no row. It is nil where the output is no table.
	rowName func(line string) string
}

var (
	flintSpellings  = map[string]string{"--device": "-d", "--image": "-i", "q": "query", "v": "verify"}
	configSpellings = map[string]string{"--dev": "-d", "q": "query", "-v": "--version"}
	// toolSpellings maps other ways to write a word to one way, or to nothing where the word changes no answer.
	toolSpellings = map[string]map[string]string{
		"flint": flintSpellings, "mstflint": flintSpellings, "mlxconfig": configSpellings, "mstconfig": configSpellings,
		// The report that earlier releases asked for lacks only the section on the module.
		"mlxlink": {"-m": ""}, "mstlink": {"-m": ""},
		"modinfo":   {"--filename": "-n"},
		"modprobe":  {"--resolve-alias": "-R"},
		"systemctl": {"--property": "-p", "--no-pager": ""},
	}

	propertyRow     = regexp.MustCompile(`^(\w+)=`)
	shortPCIAddress = regexp.MustCompile(`^[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)
)

func parseToolQuery(request exec.Request) (query toolQuery, known bool) {
	if request.Command == nil || len(request.Command.Argv) == 0 || len(request.Command.Stdin) > 0 {
		return query, false
	}
	tool := path.Base(request.Command.Argv[0])
	spellings, known := toolSpellings[tool]
	query.words = []string{tool}
	for _, word := range request.Command.Argv[1:] {
		if flag, value, joined := strings.Cut(word, "="); joined && spellings[flag] != "" {
			query.words, word = append(query.words, spellings[flag]), value
		} else if usual, other := spellings[word]; other {
			word = usual
		}
		if shortPCIAddress.MatchString(word) {
			word = "0000:" + word
		}
		if word != "" {
			query.words = append(query.words, word)
		}
	}
	switch at := slices.Index(query.words, "query"); {
	case strings.HasSuffix(tool, "config") && at >= 0:
		query.words, query.names, query.rowName = query.words[:at+1], query.words[at+1:], probe.SettingName
	case tool == "systemctl" && slices.Contains(query.words, "show") && !slices.Contains(query.words, "--value"):
		query = propertyQuery(query.words)
	}
	return query, known
}

func propertyName(line string) string {
	if match := propertyRow.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

func propertyQuery(words []string) toolQuery {
	query := toolQuery{rowName: propertyName}
	for i := 0; i < len(words); i++ {
		if words[i] == "-p" && i+1 < len(words) {
			i++
			query.names = append(query.names, strings.Split(words[i], ",")...)
		} else {
			query.words = append(query.words, words[i])
		}
	}
	// The tables of several units hold the same names, and cannot be merged by them.
	if len(query.words) > len([]string{"systemctl", "show", "UNIT"}) {
		return toolQuery{words: words}
	}
	return query
}

func toolTopic(request exec.Request) (string, bool) {
	query, known := parseToolQuery(request)
	return exec.Quote(query.words...), known
}

// answerTool puts a table together from the recorded rows. Where some are lacking, it comes with ErrUnknown.
func answerTool(asked exec.Request, recorded []bundle.Reading) (exec.Response, bool) {
	query, _ := parseToolQuery(asked)
	var table strings.Builder
	given, failure := map[string]bool{}, (*exec.Output)(nil)
	for _, reading := range recorded {
		earlier, _ := parseToolQuery(reading.Request)
		output := reading.Response.Output
		if slices.Equal(slices.Sorted(slices.Values(earlier.names)), slices.Sorted(slices.Values(query.names))) {
			return reading.Response, true
		}
		if output == nil || query.rowName == nil {
			continue
		}
		if failsForAnyName(*output, earlier.names) {
			failure = cmp.Or(failure, output)
		}
		query.copyRows(&table, output.Text, given)
	}
	if len(given) == 0 {
		return exec.Response{Output: failure}, failure != nil
	}
	output := &exec.Output{Text: table.String()}
	if len(query.names) == 0 || slices.ContainsFunc(query.names, func(name string) bool { return !given[name] }) {
		output.Err = exec.Fail(text.Errorf("a part of %s: %w", asked.Command.Shell(), exec.ErrUnknown))
	}
	return exec.Response{Output: output}, true
}

// failsForAnyName tells a failure that any query would have met from one that may lie with a name.
func failsForAnyName(output exec.Output, names []string) bool {
	err := probe.ToolError(output)
	isBlamed := func(name string) bool { return strings.Contains(output.Text, name) }
	return err != nil && !errors.Is(err, probe.ErrNoSetting) && !slices.ContainsFunc(names, isBlamed)
}

// copyRows adds the wanted rows that are not there yet, under the heading of the first table that has any.
func (q toolQuery) copyRows(table *strings.Builder, printed string, given map[string]bool) {
	var heading strings.Builder
	for line := range strings.Lines(printed) {
		name := q.rowName(text.Clean(line))
		switch {
		case name == "":
			heading.WriteString(line)
		case !given[name] && (len(q.names) == 0 || slices.Contains(q.names, name)):
			if len(given) == 0 {
				table.WriteString(heading.String())
			}
			given[name] = true
			table.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
}
