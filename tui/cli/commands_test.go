package cli_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
)

func TestLookingChangesNothing(t *testing.T) {
	eachDemo(t, func(t *testing.T, h *fixtures.Host) {
		files, configuration := maps.Clone(h.Files), h.Configuration()
		run(t, h, "status")
		run(t, h, "doctor", "--fix", "--dry-run").exits(0)
		run(t, h, "apply", "--dry-run", "--yes", "--reboot", "--link-type", "eth", "--address", "auto", "--test", "write_bw").exits(0)
		if len(h.Ran) > 0 || !maps.Equal(files, h.Files) || !maps.Equal(configuration, h.Configuration()) {
			t.Errorf("the host changed; ran %q", h.Ran)
		}
	})
}

func TestDryRunListsTheLinesThatThenRun(t *testing.T) {
	h := fixtures.Stuck()
	preview := run(t, h, "run", "opensm", "--dry-run", "--json").exits(0).document()
	run(t, h, "run", "opensm", "--yes").exits(0)
	if !preview.Changed || !slices.Equal(preview.Steps[0].Plan, h.Ran) {
		t.Errorf("shown %q, ran %q", preview.Steps[0].Plan, h.Ran)
	}
}

func TestApplyTakesABareHostToALinkThatLastsAndThenRests(t *testing.T) {
	t.Parallel()
	h, file := fixtures.Fresh(), filepath.Join(t.TempDir(), "answers.yaml")
	if err := os.WriteFile(file, []byte("link-type: eth\naddress: auto\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for i, changes := range []bool{true, false, false} {
		got := run(t, h, "apply", file, "--yes", "--json", "--link-type", "InfiniBand").exits(0).document()
		if got.Changed != changes || got.Cards[1].Ports[0].State != "Active" || h.Cards[0].Ports[0].Mode != "ib" {
			t.Fatalf("run %d: %+v", i+1, got)
		}
		if i == 1 {
			h.Reboot()
		}
	}
}

func TestApplyRebootsOnlyWithConsent(t *testing.T) {
	h := fixtures.Healthy()
	args := []string{"apply", "--yes", "--image", "upgrade.bin"}
	run(t, h, args...).exits(3)
	run(t, h, args...).exits(3)
	if h.Cards[0].Running.Version != "2.36.5000" {
		t.Fatal("--yes rebooted")
	}
	run(t, h, append(args, "--reboot")...).exits(3)
	run(t, h, append(args, "--reboot")...).exits(0).says("2.42.5700")
}

func TestPipedAnswersReachThePromptsInTurn(t *testing.T) {
	h := fixtures.Healthy()
	typing(t, h, "10.9.0.1\n10.9.0.1/24\n-\n2\ny\n", "run", "ip").exits(0).
		says("no prefix length", "10.9.0.1/24 on ibp17s0, connected mode")
	typing(t, h, "y\nburn\n", "run", "firmware", "--image", "upgrade.bin").exits(3)
}

func TestAnythingButYesChangesNothing(t *testing.T) {
	for _, input := range []string{"", "\n", "n\n", "maybe\n", "y\n", "y\n\n", "y\nyes\n"} {
		h := fixtures.Healthy()
		got := typing(t, h, input, "run", "firmware", "--image", "upgrade.bin", "--json").exits(1).document()
		if len(h.Ran) > 0 || got.Error == nil || got.Error.Code != "declined" {
			t.Errorf("%q: %+v, ran %q", input, got.Error, h.Ran)
		}
	}
}

func TestWithoutRootItLooksAndSaysHowToGoOn(t *testing.T) {
	h := fixtures.Stuck()
	h.UID = 1000
	run(t, h).exits(1).says("Initializing", "sudo")
	run(t, h, "doctor").exits(1).says("sm-stopped", "sudo")
	run(t, h, "run", "opensm", "--dry-run").exits(0).says("systemctl start")
	run(t, h, "run", "opensm", "--yes").exits(2).says("sudo")
	run(t, h, "undo").exits(2).says("sudo")
	if len(h.Ran) > 0 {
		t.Errorf("ran %q", h.Ran)
	}
}

func TestTyposSuggestTheNearestWord(t *testing.T) {
	for line, want := range map[string]string{
		"docter": "doctor", "opensm": "ibwizard run opensm", "run opnsm": "opensm?",
		"run bandwdth": "bandwidth?", "undo firmwar": "firmware?",
		"apply --linktype ib": "--link-type", "apply --dryrun": "--dry-run", "status -json": "--json", "demo stuk": "stuck",
		"run bandwidth --test writebw": "write_bw",
	} {
		got := run(t, fixtures.Healthy(), strings.Fields(line)...).exits(2)
		_, suggestion, _ := strings.Cut(got.err, "did you mean")
		if !strings.Contains(suggestion, want) {
			t.Errorf("%s: want %s suggested in %s", line, want, got.err)
		}
	}
}

func TestNoCardPointsToTheDemoWhichLeavesTheHostAlone(t *testing.T) {
	h := fixtures.NewHost()
	run(t, h).exits(1).says("ibwizard demo")
	for _, demo := range fixtures.Demos {
		run(t, h, "demo", "--list").exits(0).says(demo.Name, demo.Description)
	}
	run(t, h, "demo", "stuck", "--", "apply", "--yes").exits(0).says("simulated", "Active")
	if len(h.Ran) > 0 {
		t.Errorf("the demo ran %q on the host", h.Ran)
	}
}

func TestToolOutputCannotControlTheTerminal(t *testing.T) {
	h := fixtures.Stuck()
	h.Write("/proc/sys/kernel/hostname", "pve\x1b]0;title\a\n")
	h.Reply("^systemctl start", 1, "\x1b[2Jfailed\x1b[6n\n")
	got := run(t, h, "apply", "--yes").exits(1).says("failed")
	if strings.ContainsAny(got.out+got.err, "\x1b\a") {
		t.Errorf("an escape got through: %q", got.out+got.err)
	}
}

func TestManPageAndCompletionsKnowTheCommands(t *testing.T) {
	h := fixtures.Healthy()
	run(t, h, "--version").exits(0).says("ibwizard 1.2.3")
	run(t, h, "man").exits(0).says(".TH", "doctor")
	run(t, h, "__complete", "run", "").says("opensm", "tune")
	run(t, h, "__complete", "status", "--port", "").says("11:00.0/1")
	run(t, h, "__complete", "demo", "").says("stuck")
}
