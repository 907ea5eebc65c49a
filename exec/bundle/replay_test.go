package bundle

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

func fact(kind exec.ReadKind, subject, data string, names ...string) Reading {
	return Reading{exec.Request{Kind: kind, Subject: subject, Limit: 16}, exec.Response{Data: exec.Blob(data), Names: names}}
}

func replayOf(t *testing.T, reads ...Reading) exec.View {
	return exec.NewView(t.Context(), NewReplay(Recording{Reads: reads}, nil)).Live()
}

// told is an answer in one word where it is an error.
func told[T any](value T, err error) string {
	switch {
	case errors.Is(err, exec.ErrUnknown):
		return "unknown"
	case exec.Missing(err):
		return "absent"
	case err != nil:
		return "failed"
	}
	return fmt.Sprint(value)
}

func TestReplayAnswersFromFactsAndLeavesTheRestUnknown(t *testing.T) {
	view := replayOf(t,
		fact(exec.ReadFile, "/etc/whole", "a\nb\nc\n"), fact(exec.ReadDir, "/etc", "", "conf", "deep", "listed", "to", "whole"),
		fact(exec.ReadFile, "/etc/deep/er/file", "x"), fact(exec.ReadLink, "/etc/to", "deep/er"),
		fact(exec.ReadRealPath, "/srv/in", "/data/real"),
		fact(exec.ReadFile, "/srv/in/file", "y"), fact(exec.ReadTail, "/log/short", "abc"),
		fact(exec.ReadTail, "/log/long", "0123456789abcdef"),
		fact(exec.ReadLink, "/loop", "/loop"), fact(exec.ReadProgram, "ip", "/bin/ip"),
		fact(exec.ReadKernelLog, "mlx|BAR", "mlx4: up\nBAR 0\n"),
		Reading{exec.Request{Kind: exec.ReadInfo, Subject: "/gone"}, exec.Response{Err: &exec.Failure{Kind: "missing"}}},
		Reading{exec.Request{Kind: exec.ReadMatches, Subject: "/etc/conf", Pattern: `^\s*iface`},
			exec.Response{Names: []string{"2:iface a", "10:iface b"}}},
		Reading{exec.Request{Kind: exec.ReadMatches, Subject: "/etc/conf", Pattern: `^auto`}, exec.Response{Names: []string{"9:auto b"}}},
		Reading{exec.Request{Kind: exec.ReadMatches, Subject: "/etc/conf", Pattern: `^source`}, exec.Response{}},
	)
	matches := func(file, pattern string) string { return told(view.Matches(file, regexp.MustCompile(pattern))) }
	isDir := func(file string) string {
		info, err := view.Info(file)
		return told(info.Mode.IsDir(), err)
	}
	for name, answer := range map[string][2]string{
		"the tail of a file":           {told(view.Tail("/etc/whole", 2)), "c\n"},
		"a file past a limit":          {told(view.Bytes("/etc/whole", 2)), "failed"},
		"lines of a file":              {matches("/etc/whole", "[ac]"), "[1:a 3:c]"},
		"no line of a file":            {matches("/etc/whole", "z"), "[]"},
		"a file from a short tail":     {told(view.Text("/log/short")), "abc"},
		"a file from a cut tail":       {told(view.Text("/log/long")), "unknown"},
		"a shorter tail":               {told(view.Tail("/log/long", 3)), "def"},
		"lines from lines":             {matches("/etc/conf", " b"), "[9:auto b 10:iface b]"},
		"a pattern in other words":     {matches("/etc/conf", `\A(source)`), "[]"},
		"lines that were not searched": {matches("/etc/conf", "mtu"), "unknown"},
		"a file from lines":            {told(view.Text("/etc/conf")), "unknown"},
		"a file's kind":                {isDir("/etc/whole"), "false"},
		"a folder above a file":        {isDir("/etc/deep"), "true"},
		"a listed file":                {fmt.Sprint(view.Exists("/etc/listed")), "true"},
		"its content":                  {told(view.Text("/etc/listed")), "unknown"},
		"what may be in it":            {isDir("/etc/listed/x"), "unknown"},
		"below what is not listed":     {told(view.Text("/etc/other/x")), "absent"},
		"below what is missing":        {told(view.List("/gone/x")), "absent"},
		"a link to what is missing":    {told(view.Link("/gone")), "unknown"},
		"a folder that was not listed": {told(view.List("/etc/deep/er")), "unknown"},
		"beside a file":                {isDir("/etc/deep/er/other"), "unknown"},
		"through a link":               {told(view.Text("/etc/to/file")), "x"},
		"by the real path":             {told(view.Text("/data/real/file")), "y"},
		"up from a real path":          {told(view.RealPath("/srv/in/..")), "/data"},
		"a real path that may go on":   {told(view.RealPath("/srv/in/file")), "unknown"},
		"a loop":                       {told(view.Text("/loop/x")), "unknown"},
		"a program by its path":        {told(view.Program("/bin/ip")), "/bin/ip"},
		"the kernel's lines":           {told(view.KernelLog(`up|down`)), "mlx4: up\n"},
		"none of a narrower pattern":   {told(view.KernelLog(`mlx5`)), ""},
		"lines that were not kept":     {told(view.KernelLog(`nvme`)), "unknown"},
	} {
		check.Equal(t, name, answer[0], answer[1])
	}
}

func TestReplayKeepsTwoCopiesOfAToolApart(t *testing.T) {
	ran := func(text string, argv ...string) Reading {
		return Reading{exec.Request{Kind: exec.ReadCommand, Command: &exec.Command{Argv: argv}},
			exec.Response{Output: &exec.Output{Text: text}}}
	}
	view := replayOf(t, fact(exec.ReadProgram, "t", "/bin/t"), ran("old", "/opt/t", "-v"), ran("new", "t", "-v"), ran("only", "t", "x"))
	var got []string
	for _, line := range []string{"/bin/t -v", "/opt/t -v", "/other/t -v", "/other/t x", "t y"} {
		output := view.Query(exec.Command{Argv: strings.Fields(line), Env: []string{"A=b"}})
		got = append(got, told(output.Text, output.Failed()))
	}
	check.Equal(t, "answers", got, []string{"new", "old", "unknown", "only", "unknown"})
}

func TestARecordedWaitEndsHoweverSeldomItIsPolled(t *testing.T) {
	var reads []Reading
	for range 80 {
		reads = append(reads, fact(exec.ReadFile, "/state", "INIT"))
	}
	view := replayOf(t, append(reads, fact(exec.ReadFile, "/state", "ACTIVE"))...)
	var seen []string
	for range 5 {
		seen = append(seen, told(view.Tail("/state", 16)))
	}
	check.Equal(t, "polls", []string{seen[0], seen[4]}, []string{"INIT", "ACTIVE"})
}
