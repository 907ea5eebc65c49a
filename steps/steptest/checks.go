package steptest

import (
	"maps"
	"strings"
	"testing"

	"ibwizard/fixtures"
)

// SameConfiguration checks a host against an earlier result of its Configuration method.
func SameConfiguration(t Tester, before map[string]string, host *fixtures.Host) {
	t.Helper()
	after, all := host.Configuration(), maps.Clone(before)
	maps.Copy(all, after)
	for name := range all {
		if before[name] != after[name] {
			t.Errorf("%s was %q, and is %q", name, before[name], after[name])
		}
	}
}

// Each runs named cases side by side.
func Each[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

// Started lists the commands, of probes and of plans, that hold a text.
func Started(h *fixtures.Host, text string) []string {
	var lines []string
	for _, line := range h.Started {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}
