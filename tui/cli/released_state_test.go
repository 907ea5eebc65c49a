package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/fixtures/image"
	"ibwizard/steps"
	"ibwizard/steps/engine/reboot"
)

const (
	releasedBoot   = "b8e07509-fba4-4f02-8c6a-09ffb0427ba2"
	releasedBackup = "/var/lib/ibwizard/backups/0x0002c90300a10000/001-2.36.5000.bin"
	bootIDFile     = "/proc/sys/kernel/random/boot_id"
)

// asTheReleaseLeftIt is a simulated host in the state of the lab guest that wrote the state folder.
func asTheReleaseLeftIt(t *testing.T) *fixtures.Host {
	h := fixtures.Stuck()
	card := h.Cards[0]
	card.Ports[1].Mode, card.Ports[1].Stored, card.Ports[1].Up, card.Ports[1].MTU = "eth", "eth", true, 1500
	state := os.DirFS(released + "/state")
	err := fs.WalkDir(state, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(state, name)
		name, _ = url.PathUnescape(name)
		h.Write("/var/lib/ibwizard/"+name, string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range releasedFiles(t) {
		h.Write(file.Path, *file.New)
	}
	h.Reboot()
	h.Write(bootIDFile, releasedBoot+"\n")
	port := card.Ports[0]
	port.Up, port.IPoIBMode, port.MTU = true, "connected", 65520
	port.Addresses = []netip.Prefix{netip.MustParsePrefix("10.77.1.1/24")}
	h.Write(releasedBackup, string(card.Flash))
	card.Flash = image.Make(image.Spec{})
	return h
}

type releasedFile struct {
	Path     string
	Old, New *string
}

func releasedFiles(t *testing.T) (files []releasedFile) {
	entries, _ := filepath.Glob(released + "/state/journal/*.json")
	for _, name := range entries {
		var entry struct {
			Data struct{ Files []releasedFile }
		}
		decodeFile(t, name, &entry)
		files = append(files, entry.Data.Files...)
	}
	return files
}

func (r result) finds(code string) result {
	r.t.Helper()
	if !slices.ContainsFunc(r.document().Findings, func(f finding) bool { return f.Code == code }) {
		r.t.Fatalf("no %s in:\n%s", code, r.out)
	}
	return r
}

func TestReleasedStateIsReadWhole(t *testing.T) {
	view := exec.NewView(t.Context(), asTheReleaseLeftIt(t))
	journal, journalErr := state.Journal(view)
	measurements, measurementsErr := state.Load[[]steps.Measurement](view, "measurements.json")
	job, jobErr := state.ReadJob(view, "burn-0000:11:00.0")
	if len(journal) != 4 || journalErr != nil || measurementsErr != nil || jobErr != nil {
		t.Fatal(len(journal), journalErr, measurementsErr, jobErr)
	}
	read := map[string]any{
		"measurements.json":               measurements,
		"jobs/burn-0000%3A11%3A00.0.json": job,
		"answers.json":                    map[string]any{"boot_id": releasedBoot, "answers": reboot.Remembered(view)},
	}
	for _, entry := range journal {
		read[fmt.Sprintf("journal/%06d.json", entry.ID)] = entry
	}
	for name, value := range read {
		var stored struct{ Data any }
		decodeFile(t, released+"/state/"+name, &stored)
		var got any
		if encoded, err := json.Marshal(value); err != nil || json.Unmarshal(encoded, &got) != nil {
			t.Fatal(name, err)
		}
		if difference := firstDifference(name, got, stored.Data); difference != "" {
			t.Error(difference)
		}
	}
}

func TestReleasedMeasurementIsShown(t *testing.T) {
	run(t, asTheReleaseLeftIt(t), "status", "--json").exits(3).says(`"gbps": 49.85`, `"to_host": "peer"`)
}

func TestReleasedWaitingRebootIsRecognised(t *testing.T) {
	h := asTheReleaseLeftIt(t)
	run(t, h, "status", "--json").exits(3).finds("firmware-pending")

	delete(h.Files, bootIDFile) // another boot, in which the card kept its old firmware
	run(t, h, "status", "--json").exits(1).finds("power-cycle-needed")

	h.Reboot()
	run(t, h, "status").exits(0).says("took effect")
}

func TestReleasedJournalIsUndone(t *testing.T) {
	h := asTheReleaseLeftIt(t)
	card := h.Cards[0]
	run(t, h, "undo", "--yes", "--json").exits(2).says("undo-by-name")
	run(t, h, "undo", "firmware", "--yes")
	if string(card.Flash) != h.Files[releasedBackup].Content {
		t.Fatal("the card does not hold its backup")
	}

	run(t, h, "undo", "--yes").exits(0)
	if port := card.Ports[0]; len(port.Addresses) > 0 || port.IPoIBMode != "datagram" || port.MTU > 4092 || port.Up {
		t.Errorf("after the undo of ip, the port is %+v", port)
	}
	run(t, h, "undo", "--yes").exits(0)
	for unit, active := range h.Units {
		if active && strings.HasPrefix(unit, "opensm") {
			t.Errorf("%s still runs", unit)
		}
	}
	run(t, h, "undo", "--yes").exits(0)
	if port := card.Ports[1]; port.Mode != "ib" || port.Stored != "ib" {
		t.Errorf("after the undo of linktype, the port is %+v", port)
	}
	for _, file := range releasedFiles(t) {
		if now, there := h.Files[file.Path]; there != (file.Old != nil) || (there && now.Content != *file.Old) {
			t.Errorf("%s was not put back: %q", file.Path, now.Content)
		}
	}
	run(t, h, "undo", "--yes").exits(0).says("nothing to take back")
}

func TestReleasedAnswersFileSetsAHostUp(t *testing.T) {
	h := fixtures.Fresh()
	file, _ := filepath.Abs(released + "/answers.yaml")
	run(t, h, "apply", "--yes", "--json", file).exits(0).says(`"test": "write_bw"`, `"test": "write_lat"`)
	a, b := h.Cards[0].Ports[0], h.Cards[1].Ports[0]
	got := fmt.Sprintln(a.Stored, a.Addresses, a.IPoIBMode, a.MTU, b.Stored, b.Addresses, b.IPoIBMode)
	if want := "ib [10.77.1.1/24] connected 9000 ib [fd00:77::2/64] datagram\n"; got != want {
		t.Errorf("got %s want %s", got, want)
	}
}
