package state

import (
	"errors"
	"testing"
	"time"

	"ibwizard/exec"
)

func TestSavedValueIsLoadedUntilForgotten(t *testing.T) {
	m := newRooted(t)
	value := map[string]exec.Blob{"text": exec.Blob("固件\n"), "binary": {0, 0xff}}
	must(t, Save(t.Context(), m, "a/b.json", value, 0o600))
	loaded, err := Load[map[string]exec.Blob](m.view(), "a/b.json")
	must(t, err)
	equal(t, "value", loaded, value)
	must(t, Forget(t.Context(), m, "a/b.json"))
	_, err = Load[int](m.view(), "a/b.json")
	equal(t, "missing", exec.Missing(err), true)
}

func TestUnusableStateIsNamedAndLeftAlone(t *testing.T) {
	for content, reason := range map[string]string{
		``: "damaged", `{"format": 1, "da`: "damaged", "\x00\x00": "damaged", `{"data": []}`: "damaged", `{"format": 1}`: "damaged",
		`{"format": 1, "data": [1, "two"]}`: "damaged", `{"format": 2, "data": [1]}`: "format 2 is from a newer ibwizard",
	} {
		m := newRooted(t)
		m.write(Dir+"/x.json", content)
		value, err := Load[[]int](m.view(), "x.json")
		var damaged *DamagedError
		failsWith(t, err, reason)
		equal(t, "a DamagedError", errors.As(err, &damaged), true)
		equal(t, "value", value, nil)
		equal(t, "file", contentOf(m.path(Dir+"/x.json")), content)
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
	m := newRooted(t)
	m.write("/var/lib/ibwizard/journal/000007.json", frozenEntry)
	entries, err := Journal(m.view())
	must(t, err)
	equal(t, "entries", entries, []exec.Entry{{
		ID: 7, Step: "opensm", Time: frozenTime, BootID: "b", Titles: []string{"write"}, Permanent: []string{"packages"}, Undone: true,
		Files:  []exec.SavedFile{{Path: "/etc/a", New: blob("x\n"), MadeDir: true}, {Path: "/etc/b", Old: blob("\x00\xff"), New: blob(""), Mode: 0o600}},
		Values: []exec.Value{{Subject: "0000:11:00.0/1", Key: "mode", Old: "ib", New: "eth"}},
	}})
}

func TestJobRecordOfFormat1IsRead(t *testing.T) {
	m := newRooted(t)
	m.write("/var/lib/ibwizard/jobs/burn.json", frozenJob)
	record, err := ReadJob(m.view(), "burn")
	must(t, err)
	command := exec.Command{Argv: []string{"flint", "burn"}, Env: []string{"A=b"}, Stdin: exec.Blob("in"), Timeout: time.Second, Steady: true}
	equal(t, "record", record, JobRecord{
		Job:    exec.Job{Name: "burn", Title: "burning", Command: command, Prompt: ": ", Agree: []string{"same"}, Exclusive: true},
		BootID: "b", Started: frozenTime, PID: 9,
		Result: &exec.Output{Text: "t", Exit: 1, Signal: "killed", TimedOut: true, Err: &exec.Failure{Kind: "no-space", Message: "full"}},
	})
}
