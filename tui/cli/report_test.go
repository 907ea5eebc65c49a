package cli_test

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/fixtures"
	"ibwizard/probe/replay"
)

func withoutWords(findings []finding) []finding {
	for i := range findings {
		findings[i].Summary = ""
	}
	return findings
}

func TestReportGivesTheSameFindingsElsewhere(t *testing.T) {
	eachDemo(t, func(t *testing.T, h *fixtures.Host) {
		whole, redacted := filepath.Join(t.TempDir(), "whole.tar.gz"), filepath.Join(t.TempDir(), "redacted.tar.gz")
		run(t, h, "report", whole).exits(0)
		run(t, h, "report", "--redact", redacted).exits(0)
		for _, command := range []string{"status", "doctor"} {
			live := run(t, h, command, "--json")
			elsewhere := fixtures.NewHost()
			from := func(file string) []finding {
				return run(t, elsewhere, command, "--json", "--from", file).exits(live.exit).document().Findings
			}
			if got, want := from(whole), live.document().Findings; !slices.Equal(got, want) {
				t.Errorf("%s: %v, want %v", command, got, want)
			}
			if got, want := withoutWords(from(redacted)), withoutWords(live.document().Findings); !slices.Equal(got, want) {
				t.Errorf("%s, redacted: %v, want %v", command, got, want)
			}
			if len(elsewhere.Started)+len(h.Ran) > 0 {
				t.Errorf("%s ran %q and %q", command, elsewhere.Started, h.Ran)
			}
		}
	})
}

func unpacked(t *testing.T, file string) string {
	t.Helper()
	packed, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	plain, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for archive := tar.NewReader(plain); err == nil; _, err = archive.Next() {
		_, _ = io.Copy(&all, archive)
	}
	// The fabric's replies are binary, and are stored encoded.
	machines, _, err := replay.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	return all.String() + run(t, machines[0], "doctor", "--json").out
}

func TestRedactedReportIdentifiesNothing(t *testing.T) {
	h, file := fixtures.Healthy(), filepath.Join(t.TempDir(), "report.tar.gz")
	h.Write("/proc/sys/kernel/hostname", "vault-7\n")
	run(t, h, "run", "ip", "--yes", "--address", "11:00.0/1=172.20.31.5/24").exits(0)
	run(t, h, "run", "bandwidth", "--yes").exits(0)
	secrets := []string{"vault-7", "172.20.31.5", "10.0.2.15", "00a10001", "00a1:0001", "00:a1:00:01", "00a1:0101", "c9a10001"}

	run(t, h, "report", file).exits(0)
	whole := unpacked(t, file)
	run(t, h, "report", "--redact", file).exits(0)
	redacted := unpacked(t, file)
	for _, secret := range secrets {
		if !strings.Contains(whole, secret) || strings.Contains(redacted, secret) {
			t.Errorf("%s: %d times in the whole report, %d in the redacted one",
				secret, strings.Count(whole, secret), strings.Count(redacted, secret))
		}
	}
}

func TestAReportHoldsNoEnvironmentAndARedactedOneNoUser(t *testing.T) {
	h, file := fixtures.Healthy(), filepath.Join(t.TempDir(), "report.tar.gz")
	h.Write("/proc/100/status", "Uid:\t0\t0\t0\t0\nPPid:\t80\n")
	h.Write("/proc/100/environ", "SUDO_USER=alice\x00TOKEN=hunter2\x00")
	h.Write("/proc/80/status", "Uid:\t1000\t1000\t1000\t1000\nGroups:\t50\nPPid:\t1\n")
	h.Write("/proc/80/limits", "Max locked memory         65536              65536              bytes\n")
	h.Write("/etc/group", "staff:x:50:alice,carol\n")
	h.Write("/etc/security/limits.conf", "robert - memlock 128 # as dave asked\n@staff - memlock 128\nalice - memlock 64\n")

	run(t, h, "report", file).exits(0)
	whole := unpacked(t, file)
	if strings.Contains(whole, "hunter2") {
		t.Error("the report holds the environment")
	}
	run(t, h, "report", "--redact", file).exits(0)
	redacted := unpacked(t, file)
	for _, name := range []string{"alice", "robert", "carol", "dave"} {
		if !strings.Contains(whole, name) || strings.Contains(redacted, name) {
			t.Errorf("%s: %d times in the whole report, %d in the redacted one", name, strings.Count(whole, name), strings.Count(redacted, name))
		}
	}
	run(t, fixtures.NewHost(), "doctor", "--from", file).says("limits.conf:3: user-")
}

func TestFromNeverFixes(t *testing.T) {
	run(t, fixtures.Stuck(), "doctor", "--fix", "--yes", "--from", t.TempDir()).exits(2).says("--from only reads")
}

func TestWhatARealTreeLacksIsNoFault(t *testing.T) {
	archives, _ := filepath.Glob("../../../shared/field/sysfs/*.tar.gz")
	if len(archives) == 0 {
		t.Skip("the captured trees are not here")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			source, _ := filepath.Abs(archive)
			dir := filepath.Join(t.TempDir(), "tree")
			if err := new(local.Machine).Apply(t.Context(), exec.Unpack{Archive: source, To: dir}, exec.Discard).Failed(); err != nil {
				t.Fatal(err)
			}
			if nested, _ := filepath.Glob(dir + "/*/sys"); len(nested) > 0 && filepath.Base(filepath.Dir(nested[0])) != "proc" {
				dir = filepath.Dir(nested[0])
			}
			for _, command := range []string{"status", "doctor"} {
				got := run(t, fixtures.NewHost(), command, "--json", "--from", dir).exits(0).keepsTheContract().document()
				if len(got.Cards) == 0 || len(got.faults()) > 0 {
					t.Errorf("%s: %d cards, and %+v", command, len(got.Cards), got.faults())
				}
			}
		})
	}
}
