package bundle

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/archive"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

func TestRecordingReplaysFromItsArchive(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	look := func(view exec.View) []any {
		m.Write("/counter", "1")
		first := view.Live().Value("/counter")
		m.Write("/counter", "2")
		binary, _ := view.Bytes("/binary", 10)
		return []any{first, view.Live().Value("/counter"), binary, view.Lacks("/missing"), view.Query(exectest.Shell("echo said; exit 2"))}
	}
	m.Write("/binary", "\x00\xff")
	recorder := &Recorder{Machine: m}
	want := look(exec.NewView(t.Context(), recorder))
	packed, err := Bundle{Ports: []string{"mlx4_0:1"},
		Hosts: []Recording{recorder.Recording()}}.Archive(map[string][]byte{"findings.txt": nil})
	check.Must(t, err)
	m.Write("/report.tar.gz", string(packed))
	check.Must(t, archive.Unpack(exec.Unpack{Archive: m.Path("/report.tar.gz"), To: m.Path("/unpacked")}))

	for _, location := range []string{"/report.tar.gz", filepath.Join("/unpacked", bundleDir)} {
		machines, ports, err := Open(m.Path(location), nil)
		check.Must(t, err)
		view := exec.NewView(t.Context(), machines[0])
		check.Equal(t, location, look(view), want)
		check.Equal(t, "ports", ports, []string{"mlx4_0:1"})
		check.Equal(t, "the last answer again", view.Live().Value("/counter"), "2")
		check.Equal(t, "what was never asked is unknown", errors.Is(view.Query(exec.Run("true")).Failed(), exec.ErrUnknown), true)
	}
}

// frozenBundle is as format 1 wrote it. Never edit it: every later release must read it.
const frozenBundle = `{"format": 1, "version": "1.0", "ports": ["far:mlx4_0"], "hosts": [{"host": "", "time": "2026-01-02T03:04:05Z", "reads": [
	{"request": {"kind": "file", "subject": "/a", "limit": 9}, "response": {"data": "text\n"}},
	{"request": {"kind": "dir", "subject": "/"}, "response": {"names": ["a"]}},
	{"request": {"kind": "info", "subject": "/b"}, "response": {"err": {"kind": "missing", "message": "gone"}}},
	{"request": {"kind": "command", "command": {"argv": ["flint"], "timeout": 5}}, "response": {"output": {"text": "said", "exit": 2}}},
	{"request": {"kind": "device", "subject": "/dev/u", "exchange": {"ioctl": 1, "argument": "a", "message": {"base64": "AA=="}, "timeout": 5}},
		"response": {"data": {"base64": "/w=="}}},
	{"request": {"kind": "network"}, "response": {"network": {"links": [{"name": "ib0", "index": 2, "mtu": 2044, "addresses": [{"prefix": "10.0.0.1/24"}]}]}}},
	{"request": {"kind": "processes", "subject": "opensm"}, "response": {"processes": [{"pid": 9, "argv": ["opensm"], "cgroup": "c", "age": 5}]}},
	{"request": {"kind": "self"}, "response": {"self": {"uid": 0, "pid": 1, "arch": "amd64", "home": "/root", "dir": "/"}}}
	]}, {"host": "far", "time": "2026-01-02T03:04:05Z", "reads": []}]}`

func bundleOf(t testing.TB, content string) []byte {
	return exectest.TgzOf(t, "ibwizard-report/bundle.json="+content)
}

func TestBundleOfFormat1IsReplayed(t *testing.T) {
	bundle, err := Read(bytes.NewReader(bundleOf(t, frozenBundle)))
	check.Must(t, err)
	view := exec.NewView(t.Context(), NewReplay(bundle.Hosts[0], nil))
	reply, _ := view.Exchange("/dev/u", exec.Exchange{Ioctl: 1, Argument: exec.Blob("a"), Message: exec.Blob{0}, Timeout: time.Second})
	recorded := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	network, _ := view.Network()
	processes, _ := view.Processes("opensm")
	check.Equal(t, "bundle", []any{bundle.Ports, bundle.Hosts[1].Host, view.Now()}, []any{[]string{"far:mlx4_0"}, "far", recorded})
	check.Equal(t, "files", []any{view.Value("/a"), view.Glob("/*"), view.Lacks("/b")}, []any{"text", []string{"/a"}, true})
	check.Equal(t, "the rest",
		[]any{view.Query(exec.Run("flint")), reply, network.Link("ib0").Prefixes()[0].String(), processes, view.Root()},
		[]any{exec.Output{Text: "said", Exit: 2}, exec.Blob{0xff}, "10.0.0.1/24",
			[]exec.Process{{PID: 9, Argv: []string{"opensm"}, Cgroup: "c", Age: 5}}, true})
}

func TestUnusableBundlesAreRefused(t *testing.T) {
	for packed, reason := range map[string]string{
		"text": "not a bundle",
		string(exectest.TgzOf(t, "sys/class/x=1")):                        "not a bundle",
		string(bundleOf(t, frozenBundle[:200])):                           "damaged",
		string(bundleOf(t, `{"format": 1}`)):                              "damaged",
		string(bundleOf(t, `{"format": 2, "hosts": "of another shape"}`)): "from a newer ibwizard",
	} {
		_, err := Read(bytes.NewReader([]byte(packed)))
		check.FailsWith(t, err, reason)
	}
}
