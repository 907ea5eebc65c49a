package checklist_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/fixtures/image"
	"ibwizard/steps/firmware"
)

func imageOf(spec image.Spec) string { return string(image.Make(spec)) }

// zipOf takes pairs of name and content.
func zipOf(members ...string) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for member := range slices.Chunk(members, 2) {
		file, _ := archive.Create(member[0])
		_, _ = file.Write([]byte(member[1]))
	}
	_ = archive.Close()
	return buffer.String()
}

func zipBomb() string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "fw.bin", UncompressedSize64: firmware.MaxImageSize + 1})
	_ = archive.Close()
	return buffer.String()
}

func TestUnfitImageIsRefusedAndNothingIsWritten(t *testing.T) {
	type unfit struct {
		content, code, cause string
		prepare              func(*fixtures.Host)
		answers              []string
	}
	good, other := imageOf(image.Spec{}), imageOf(image.Spec{PSID: "MT_1090111019"})
	each(t, map[string]unfit{
		"another chip":  {content: imageOf(image.Spec{DeviceID: 4099}), code: "wrong-chip", cause: "another chip (ConnectX-3)", answers: []string{"allow-psid-change", "reflash"}},
		"a later chip":  {content: imageOf(image.Spec{Version: "16.35.2000"}), code: "wrong-chip", cause: "another chip"},
		"another PSID":  {content: other, code: "wrong-psid", cause: "--allow-psid-change", answers: []string{"reflash", "no-backup"}},
		"no PSID":       {content: imageOf(image.Spec{PSID: " "}), code: "wrong-psid", cause: "has no PSID", answers: []string{"allow-psid-change"}},
		"older":         {content: imageOf(image.Spec{Version: "2.33.5000"}), code: "older-firmware", cause: "--reflash"},
		"corrupt":       {content: imageOf(image.Spec{Corrupt: true}), code: "bad-image", cause: "corrupt"},
		"truncated":     {content: good[:len(good)/2], code: "bad-image", cause: "truncated"},
		"empty":         {code: "bad-image", cause: "is empty"},
		"error page":    {content: "\n<!DOCTYPE html><html>403</html>", code: "bad-image", cause: "web page"},
		"wrong hash":    {content: good, code: "wrong-sha256", cause: exec.Blob(good).SHA256(), answers: []string{"sha256=" + strings.Repeat("0", 64)}},
		"zip of others": {content: zipOf("a.bin", other, "b.bin", imageOf(image.Spec{PSID: "MT_1"})), code: "wrong-psid", cause: "2 images", answers: []string{"allow-psid-change"}},
		"zip of twins":  {content: zipOf("a.bin", good, "b.bin", good), code: "bad-image", cause: "name one"},
		"zip of notes":  {content: zipOf("readme.txt", "hello"), code: "bad-image", cause: "no .bin"},
		"half a zip":    {content: zipOf("a.bin", good)[:100], code: "bad-image", cause: "damaged"},
		"crowded zip":   {content: zipOf(slices.Repeat([]string{"a.bin", ""}, firmware.MaxZipEntries+1)...), code: "bad-image", cause: "limit"},
		"zip bomb":      {content: zipBomb(), code: "bad-image", cause: "limit"},
		"missing":       {code: "bad-image", cause: "fw.bin", prepare: func(h *fixtures.Host) { delete(h.Files, "/root/fw.bin") }},
		"no room":       {content: good, code: "no-room", cause: "no room for the backup", prepare: func(h *fixtures.Host) { h.FreeSpace = 1 << 20 }},
		"not root":      {content: good, code: "needs-root", cause: "sudo", prepare: func(h *fixtures.Host) { h.UID = 1000 }},
		"wrong CRC, and exit 0": {content: good, code: "bad-image", cause: "checksum", prepare: func(h *fixtures.Host) {
			h.Reply(" verify$", 0, "     /0x00000038-0x00009c77 (0x009c40)/ (BOOT2) - wrong CRC (exp:0x1234, act:0x4321)\n\n"+
				"-I- FW image verification succeeded. Image is bootable.\n")
		}},
		"another PSID under secure firmware": {content: other, code: "wrong-psid", cause: "secure firmware", answers: []string{"allow-psid-change", "no-backup"},
			prepare: func(h *fixtures.Host) { h.Cards[0].Secure, h.Cards[1].Secure = true, true }},
	}, func(t *testing.T, c unfit) {
		h := fixtures.Healthy()
		if h.Write("/root/fw.bin", c.content); c.prepare != nil {
			c.prepare(h)
		}
		on(t, h).run("firmware", append(c.answers, "image=~/fw.bin")...).refuses(c.code).says(c.cause)
	})
}

func holds(card *fixtures.Card, spec image.Spec) bool {
	return bytes.Equal(card.Flash, image.Make(spec))
}

func TestBurnWaitsForARebootAndUndoBurnsTheBackup(t *testing.T) {
	h := fixtures.Healthy()
	before := h.Configuration()
	on(t, h).run("firmware", "image=upgrade.bin").exits(3).want(holds(h.Cards[0], image.Spec{}) && holds(h.Cards[1], image.Spec{}), "both cards burned")
	h.Reboot()
	on(t, h).run("firmware", "image=upgrade.bin").exits(0).changesNothing()
	on(t, h).undo("").refuses("undo-by-name")
	on(t, h).undo("firmware").exits(3).says("backups/0x0002c90300a10000/002-2.42.5700.bin")
	sameConfiguration(t, before, h)
}

func TestZipGivesTheImageForTheCardsBoard(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/root/固件 2.zip", zipOf("a.bin", imageOf(image.Spec{PSID: "MT_1"}), "__MACOSX/._b.bin", "junk", "fw/b.BIN", imageOf(image.Spec{})))
	on(t, h).run("firmware", "image=~/固件 2.zip", "port=11:00.0").exits(3).
		want(holds(h.Cards[0], image.Spec{}) && !holds(h.Cards[1], image.Spec{}), "the named card alone burned")
}

func TestPatchedImageOfTheSameVersionIsBurnedOnlyWhenAskedAndOnce(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/root/patched.bin", imageOf(h.Cards[0].Running))
	on(t, h).run("firmware", "image=patched.bin").exits(0).changesNothing()
	on(t, h).run("firmware", "image=patched.bin", "reflash").exits(3)
	h.Reboot()
	on(t, h).run("firmware", "image=patched.bin", "reflash").exits(0).changesNothing()
}

func TestCrossflashAndItsUndoUseNoDangerousFlag(t *testing.T) {
	h := fixtures.Healthy()
	on(t, h).run("firmware", "image=other-board.bin", "allow-psid-change").exits(3).says("--allow_psid_change burn")
	on(t, h).undo("firmware").want(holds(h.Cards[0], h.Cards[0].Running), "the card's own image back")
	// A list of what is allowed also keeps out the flags that nobody has thought of.
	allowed := strings.Fields("mstflint -d -i query verify ri burn --allow_psid_change 0000:11:00.0 0000:62:00.0")
	for _, line := range started(h, "mstflint ") {
		for word := range strings.FieldsSeq(line) {
			if !slices.Contains(allowed, word) && !strings.HasPrefix(word, "/") {
				t.Errorf("%s in %s", word, line)
			}
		}
	}
}

func TestSecureFirmwareIsBurnedOnlyWithoutABackup(t *testing.T) {
	h := modern(fixtures.Healthy())
	h.Cards[0].Secure, h.Cards[1].Secure = true, true
	h.Reply("-i /dev/stdin query", 0, "Image type:            FS2\nFW Version:            16.35.3006\nPSID:                  HP_1380110017\n")
	h.Write("/root/fw.bin", imageOf(image.Spec{Version: "16.35.3006"}))
	on(t, h).run("firmware", "image=fw.bin").refuses("no-backup").says("--no-backup")
	on(t, h).run("firmware", "image=fw.bin", "no-backup").exits(3).neverSays(" ri ")
	on(t, h).undo("firmware").says("Not taken back: the burn of 11:00.0").changesNothing()
}

func TestUnusableBackupStopsTheBurn(t *testing.T) {
	h := fixtures.Healthy()
	h.Reply("-i "+state.Dir+"/backups/.* verify", 1, "-E- FW image verification failed: Bad CRC.\n")
	on(t, h).run("firmware", "image=upgrade.bin").says("backup is not usable").want(len(started(h, " burn")) == 0, "no burn")
}

func TestBurnThatOnlySaysItSucceededFails(t *testing.T) {
	h := fixtures.Healthy()
	h.Reply(" burn$", 0, "Restoring signature                     - OK\n")
	on(t, h).run("firmware", "image=upgrade.bin").says("firmware failed", "not the image")
}

func TestHeldSemaphoreBlocksOnlyTheBurn(t *testing.T) {
	h := fixtures.Stuck()
	h.Reply("^mstflint -d", 1, "-E- Cannot open Device: Can not obtain Flash semaphore (63). You can run \"flint -clear_semaphore -d <device>\" to force semaphore unlock.\n")
	on(t, h).apply("image=upgrade.bin").exits(1).says("flash-semaphore-held", "firmware blocked", "opensm ok").
		want(len(started(h, "semaphore")) == 0 && len(started(h, " burn")) == 0, "the semaphore and the flash left alone")
}

func TestPowerCutInMidBurnIsToldWithWhatTheCardHolds(t *testing.T) {
	h := fixtures.Healthy()
	record := state.JobRecord{Job: exec.Job{Name: "burn-0000:11:00.0", Title: "the burn", Exclusive: true}, BootID: "an earlier boot", Started: h.Now(), PID: 200}
	if err := state.Save(t.Context(), h, state.JobFile(record.Job.Name), record, 0o644); err != nil {
		t.Fatal(err)
	}
	on(t, h).status().blames("burn-interrupted").says(fmt.Sprint("the card holds firmware ", h.Cards[0].Running.Version))
}

func TestASummaryCountsTheOtherCardsThatWait(t *testing.T) {
	on(t, fixtures.Healthy()).run("firmware", "image=upgrade.bin").exits(3).says("11:00.0 waits for a reboot (and 1 more like it)")
}
