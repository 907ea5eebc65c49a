package exec

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"ibwizard/exec/local"
)

// rooted is this host with its files, the state among them, under a temporary folder.
type rooted struct {
	local.Machine
	t    testing.TB
	root string
}

func newRooted(t testing.TB) *rooted { return &rooted{t: t, root: t.TempDir()} }

func (r *rooted) path(file string) string { return filepath.Join(r.root, file) }

func (r *rooted) Read(ctx context.Context, request Request) Response {
	if filepath.IsAbs(request.Subject) {
		request.Subject = r.path(request.Subject)
	}
	return r.Local.Read(ctx, request)
}

func (r *rooted) Apply(ctx context.Context, op Op, sink Sink) Output {
	switch op := op.(type) {
	case WriteFile:
		op.Path = r.path(op.Path)
		return r.Local.Apply(ctx, op, sink)
	case RemoveFile:
		op.Path = r.path(op.Path)
		return r.Local.Apply(ctx, op, sink)
	case Command:
		return r.Local.Apply(ctx, op, sink)
	}
	r.t.Errorf("%T would leave the temporary folder", op)
	return Output{Exit: 1}
}

func (r *rooted) view() View { return NewView(r.t.Context(), r) }

func (r *rooted) write(file, content string) { put(r.t, r.path(file), content) }

func put(t testing.TB, file, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(content), 0o644))
}

const noFile = "(no file)"

func contentOf(file string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return noFile
	}
	return string(content)
}

func apply(t testing.TB, op Op) Output { return new(local.Machine).Apply(t.Context(), op, Discard) }

func shell(script string, arguments ...string) Command {
	return Run(append([]string{"sh", "-c", script, "sh"}, arguments...)...)
}

// transcript collects whole lines from any goroutine.
type transcript struct {
	mutex sync.Mutex
	lines []string
}

func (c *transcript) sink(line Line) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !line.Partial {
		c.lines = append(c.lines, line.Text)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until", what)
		}
	}
}

// A zombie has no command line, and in a container nothing may reap it.
func awaitDeath(t testing.TB, pid string) {
	t.Helper()
	eventually(t, "process "+pid+" is gone", func() bool { return local.procFile(strings.TrimSpace(pid), "cmdline") == "" })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one that says %q", err, words)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
