package local

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"ibwizard/exec"
)

func TestAnAttributeGetsItsValueOrTheKernelsReason(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mode")
	set := func(file string) error {
		return new(Machine).Apply(t.Context(), exec.SetAttribute{Path: file, Value: "eth"}, exec.Discard).Failed()
	}
	if err := set(file); !exec.Missing(err) {
		t.Errorf("an attribute that is not there: %v", err)
	}
	if err := errors.Join(os.WriteFile(file, []byte("longer than the value"), 0o644), set(file)); err != nil {
		t.Fatal(err)
	}
	if content, _ := os.ReadFile(file); string(content) != "eth\n" {
		t.Errorf("got %q", content)
	}
	if err := set("/dev/full"); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a write that the kernel refuses: %v", err)
	}
}
