package checklist_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/exec/text"
)

var (
	quotedCode = regexp.MustCompile("`[^`]*`")
	reordering = regexp.MustCompile(`\[\d+\]`)
)

// unlike says how a translation differs from its message in what has to stay.
func unlike(id, translation string) string {
	placeholders := func(format string) []text.Placeholder {
		_, found := text.Parse(format)
		slices.SortFunc(found, func(a, b text.Placeholder) int { return cmp.Or(a.Argument-b.Argument, cmp.Compare(a.Verb, b.Verb)) })
		return slices.Compact(found)
	}
	commands := func(format string) []string {
		return slices.Sorted(slices.Values(quotedCode.FindAllString(reordering.ReplaceAllString(format, ""), -1)))
	}
	switch {
	case translation == "" && strings.TrimSpace(id) != "":
		return "is missing"
	case !slices.Equal(placeholders(id), placeholders(translation)):
		return "has other placeholders"
	case !slices.Equal(commands(id), commands(translation)):
		return "has other commands"
	case strings.ContainsAny(translation, "“”‘’…—·"):
		return "has a character whose width differs between terminals"
	}
	return ""
}

func catalogueFaults(messages []string, catalogue text.Catalogue) (faults []string) {
	unused := map[string]text.Message{}
	for _, m := range catalogue.Messages {
		unused[m.ID] = m
	}
	for _, id := range messages {
		for _, translation := range append(slices.Collect(maps.Values(unused[id].Cases)), unused[id].Translation) {
			if fault := unlike(id, translation); fault != "" {
				faults = append(faults, fmt.Sprintf("%q %s", id, fault))
			}
		}
		delete(unused, id)
	}
	for id := range unused {
		faults = append(faults, fmt.Sprintf("%q is unused", id))
	}
	return faults
}

// rewrite puts a catalogue into the order of the source, with an empty translation for each new message.
func rewrite(t *testing.T, code string, messages []string) text.Catalogue {
	old, fresh := text.Load(code), text.Catalogue{}
	var lines []string
	for _, id := range messages {
		m := text.Message{ID: id}
		if i := slices.IndexFunc(old.Messages, func(m text.Message) bool { return m.ID == id }); i >= 0 {
			m = old.Messages[i]
		}
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		check.Must(t, encoder.Encode(struct {
			ID          string            `json:"id"`
			Translation string            `json:"translation"`
			Cases       map[string]string `json:"cases,omitempty"`
		}(m)))
		lines, fresh.Messages = append(lines, strings.TrimSpace(line.String())), append(fresh.Messages, m)
	}
	content := fmt.Sprintf("{\"language\":%q,\"name\":%q,\"messages\":[\n%s\n]}\n", old.Language, text.NameOf(code), strings.Join(lines, ",\n"))
	check.Must(t, os.WriteFile(root+"/exec/text/locales/"+code+".json", []byte(content), 0o644))
	return fresh
}

func TestCataloguesMatchTheSource(t *testing.T) {
	skipUnderRace(t)
	messages := messagesInSource(t)
	for _, code := range text.Languages()[1:] {
		catalogue := text.Load(code)
		if *update {
			catalogue = rewrite(t, code, messages)
		}
		if faults := catalogueFaults(messages, catalogue); len(faults) > 0 {
			t.Errorf("%s.json (go test ./steps/checklist -run Catalogues -update lists the new ones in it):\n%s", code, strings.Join(faults, "\n"))
		}
	}
}

func TestEachCatalogueRuleBites(t *testing.T) {
	const id = "run `ip %s` on %s in %.1f s"
	for translation, want := range map[string]string{
		"%.1[3]f 秒内在 %[2]s 上运行 `ip %[1]s`": "",
		"":                   "is missing",
		"运行 `ip %s`，%s":      "has other placeholders",
		"运行 `ip %s`，%d，%.1f": "has other placeholders",
		"运行 `ｉｐ %s`，%s，%.1f": "has other commands",
		"运行 `ip %s`…%s，%.1f": "has a character whose width differs between terminals",
	} {
		if got := unlike(id, translation); got != want {
			t.Errorf("%q %s, want %q", translation, got, want)
		}
	}
	if faults := catalogueFaults([]string{"new"}, text.Catalogue{Messages: []text.Message{{ID: "old", Translation: "旧"}}}); len(faults) != 2 {
		t.Errorf("the faults are %q", faults)
	}
}
