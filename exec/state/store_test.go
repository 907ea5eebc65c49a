package state_test

import (
	"errors"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
)

func TestSavedValueIsLoadedUntilForgotten(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	value := map[string]exec.Blob{"text": exec.Blob("固件\n"), "binary": {0, 0xff}}
	check.Must(t, state.Save(t.Context(), m, "a/b.json", value, 0o600))
	loaded, err := state.Load[map[string]exec.Blob](m.View(), "a/b.json")
	check.Must(t, err)
	check.Equal(t, "value", loaded, value)
	check.Must(t, state.Forget(t.Context(), m, "a/b.json"))
	_, err = state.Load[int](m.View(), "a/b.json")
	check.Equal(t, "missing", exec.Missing(err), true)
}

func TestUnusableStateIsNamedAndLeftAlone(t *testing.T) {
	for content, reason := range map[string]string{
		``: "damaged", `{"format": 1, "da`: "damaged", "\x00\x00": "damaged", `{"data": []}`: "damaged", `{"format": 1}`: "damaged",
		`{"format": 1, "data": [1, "two"]}`: "damaged", `{"format": 2, "data": [1]}`: "format 2 is from a newer ibwizard",
	} {
		m := exectest.NewRooted(t, new(local.Machine))
		m.Write(state.Dir+"/x.json", content)
		value, err := state.Load[[]int](m.View(), "x.json")
		var damaged *state.DamagedError
		check.FailsWith(t, err, reason)
		check.Equal(t, "a DamagedError", errors.As(err, &damaged), true)
		check.Equal(t, "value", value, nil)
		check.Equal(t, "file", exectest.ContentOf(m.Path(state.Dir+"/x.json")), content)
	}
}

// These are files as format 1 wrote them. Never edit them: every later release must read them.
const (
	frozenEntry = `{"format": 1, "data": {"id": 7, "step": "opensm", "time": "2026-01-02T03:04:05Z", "boot_id": "b", "titles": ["write"],
		"files": [{"path": "/etc/a", "old": null, "new": "x\n", "made_dir": true}, {"path": "/etc/b", "old": {"base64": "AP8="}, "new": "", "mode": 384}],
		"values": [{"subject": "0000:11:00.0/1", "key": "mode", "old": "ib", "new": "eth"}], "permanent": ["packages"], "undone": true}}`
	frozenJob = `{"format": 1, "data": {"job": {"name": "burn", "title": "burning", "prompt": ": ", "agree": ["same"], "exclusive": true,
		"command": {"argv": ["flint", "burn"], "env": ["A=b"], "stdin": "in", "timeout": 1000000000, "steady": true}},
		"boot_id": "b", "started": "2026-01-02T03:04:05Z", "pid": 9,
		"result": {"text": "t", "exit": 1, "signal": "killed", "timed_out": true, "err": {"kind": "no-space", "message": "full"}}}}`
)

var frozenTime = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func blob(text string) *exec.Blob { content := exec.Blob(text); return &content }

func TestJournalEntryOfFormat1IsRead(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	m.Write("/var/lib/ibwizard/journal/000007.json", frozenEntry)
	entries, err := state.Journal(m.View())
	check.Must(t, err)
	check.Equal(t, "entries", entries, []exec.Entry{{
		ID: 7, Step: "opensm", Time: frozenTime, BootID: "b", Titles: []string{"write"}, Permanent: []string{"packages"}, Undone: true,
		Files: []exec.SavedFile{{Path: "/etc/a", New: blob("x\n"), MadeDir: true},
			{Path: "/etc/b", Old: blob("\x00\xff"), New: blob(""), Mode: 0o600}},
		Values: []exec.Value{{Subject: "0000:11:00.0/1", Key: "mode", Old: "ib", New: "eth"}},
	}})
}

func FuzzLoad(f *testing.F) {
	f.Add(frozenEntry)
	f.Fuzz(func(t *testing.T, content string) {
		stored := bundle.Reading{
			Request: exec.Request{Kind: exec.ReadFile, Subject: state.Dir + "/x"}, Response: exec.Response{Data: exec.Blob(content)},
		}
		view := exec.NewView(t.Context(), bundle.NewReplay(bundle.Recording{Reads: []bundle.Reading{stored}}, nil))
		if entry, err := state.Load[exec.Entry](view, "x"); err != nil {
			check.Equal(t, "entry from a damaged file", entry, exec.Entry{})
		}
	})
}
