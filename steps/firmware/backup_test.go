package firmware_test

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const backupDir = state.Dir + "/backups/0x0002c90300a10000/"

func backupFiles(h *fixtures.Host) string {
	var names []string
	for _, file := range slices.Sorted(maps.Keys(h.Files)) {
		if strings.HasPrefix(file, backupDir) {
			names = append(names, path.Base(file))
		}
	}
	return strings.Join(names, " ")
}

func TestAFailedBackupLeavesNothingThatLooksReal(t *testing.T) {
	h := fixtures.Healthy()
	h.Reply("-i "+backupDir+".* verify", 1, "-E- FW image verification failed: Bad CRC.\n")
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").
		Want(backupFiles(h) == "image.part settings.part", "no backup, not %s", backupFiles(h))
}

func TestTheNextBackupClearsWhatOthersLeft(t *testing.T) {
	h := fixtures.Healthy()
	h.Write(backupDir+"001-2.33.5000.bin", "a real one")
	h.Write(backupDir+"002-2.36.5000.bin", "")
	for _, name := range []string{"002-2.36.5000.settings.txt", "003-2.36.5000.settings.txt", "image.part", "settings.part"} {
		h.Write(backupDir+name, "left")
	}
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Exits(3).
		Want(backupFiles(h) == "001-2.33.5000.bin 002-2.36.5000.bin 002-2.36.5000.settings.txt", "two backups, not %s", backupFiles(h)).
		Keeps(h, backupDir+"002-2.36.5000.settings.txt", "LINK_TYPE_P1")
}

func TestSettingsThatCannotBeReadStopTheBurn(t *testing.T) {
	const wholeTable = "^mstconfig -d [0-9:.]+ query$"
	for _, reply := range []exec.Output{{Exit: 3, Text: "-E- Failed to query device current configuration\n"}, {}} {
		h := fixtures.Healthy()
		h.Reply(wholeTable, reply.Exit, reply.Text)
		steptest.On(t, h).Run("firmware", "image=upgrade.bin").Refuses("backup-failed").Says("--no-backup")
		steptest.On(t, h).Run("firmware", "image=upgrade.bin", "no-backup").Exits(3)
	}
	h := fixtures.Healthy()
	h.Reply(wholeTable, 3, "-E- Unsupported FW (version 2.31.5000 or above required for CX3/PRO)\n")
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Exits(3).
		Want(backupFiles(h) == "001-2.36.5000.bin", "an image alone, not %s", backupFiles(h))
}

func TestUndoAfterABurnThatWasCutOffBurnsOnlyWhatChanged(t *testing.T) {
	steptest.Each(t, map[string]string{"newer": "upgrade.bin", "the same version": "patched.bin"}, func(t *testing.T, file string) {
		for operations, cut := 0, true; cut; operations++ {
			for _, resultLost := range []bool{false, true} {
				h := fixtures.Healthy()
				card, before := h.Cards[0], h.Cards[0].Flash
				h.Write("/root/patched.bin", imageOf(card.Running)+"\xff\xff\xff\xff")
				cut = steptest.On(t, h).DieAfter(operations, "firmware", "image="+file, "port=11:00.0", "reflash")
				name := state.JobFile("burn-" + card.PCI())
				if job, err := state.Load[state.JobRecord](exec.NewView(t.Context(), h), name); err == nil && resultLost {
					job.Result = nil
					if err := state.Save(t.Context(), h, name, job, 0o644); err != nil {
						t.Fatal(err)
					}
				}
				h.Reboot()
				changed := !bytes.Equal(card.Flash, before)
				h.Started = nil
				o := steptest.On(t, h).Undo("firmware")
				o.Want(o.Err == nil && bytes.Equal(card.Flash, before), "the flash as it was, after %d operations", operations).
					Want((len(steptest.Started(h, " burn")) > 0) == changed, "a burn only of a changed flash, after %d operations", operations)
			}
		}
	})
}
