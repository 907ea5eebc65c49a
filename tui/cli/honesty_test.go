package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
)

func TestTheDoctorSaysWhatItCouldNotRead(t *testing.T) {
	run(t, fixtures.Healthy(), "doctor").exits(0).says("No fault was found.")
	user := fixtures.Healthy()
	user.UID = 1000
	results := []result{run(t, user, "doctor").says("only by root")}
	for _, folder := range []string{
		"sys", "sys/bus/pci/devices", "sys/bus/pci/devices/0000:11:00.0", "sys/class/infiniband/mlx4_0/ports/1",
	} {
		root := t.TempDir()
		if err := os.MkdirAll(filepath.Join(root, folder), 0o755); err != nil {
			t.Fatal(err)
		}
		results = append(results, run(t, fixtures.NewHost(), "doctor", "--from", root).says("could not be read"))
	}
	for _, r := range results {
		if r.exits(0).says("Not everything could be read"); strings.Contains(r.out, "No fault") {
			t.Errorf("it claims health:\n%s", r.out)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestOutputThatIsLostFailsTheCommandButNotThePlan(t *testing.T) {
	h := fixtures.Stuck()
	for _, line := range []string{"run opensm --yes", "status --json", "status", "doctor", "--help"} {
		var said strings.Builder
		app := &cli.App{Steps: checklist.Steps(), Machine: h, Out: fullDisk{}, Err: &said, Getenv: func(string) string { return "" }}
		exit := app.Run(t.Context(), strings.Fields(line))
		result{t, exit, "", said.String()}.exits(1).says("the output is incomplete (no space left")
	}
	run(t, h, "status").exits(0)
}

type buggyHost struct{ *fixtures.Host }

func (h buggyHost) Read(ctx context.Context, request exec.Request) exec.Response {
	if request.Kind == exec.ReadDevice {
		panic("a bug in a probe")
	}
	return h.Host.Read(ctx, request)
}

func TestAPanicNamesItsFunction(t *testing.T) {
	run(t, buggyHost{fixtures.Healthy()}, "status").exits(1).says("buggyHost.Read", "stopped: a bug in a probe;")
}
