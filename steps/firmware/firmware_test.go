package firmware_test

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
	"ibwizard/steps/steptest"
)

func TestBlankGUIDsAfterACrossflash(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[1].GUID = ^uint64(0)
	steptest.On(t, h).Doctor().Blames("guid-blank").Says("62:00.0 has no GUIDs", " sg")
}

func TestFlintsOwnRefusalOfABurnIsExplained(t *testing.T) {
	type refusal struct{ said, advice string }
	steptest.Each(t, map[string]refusal{
		"controlled firmware": {"Changing PSID is unsupported under controlled FW", "the card's own PSID"},
		"encrypted image":     {"Burning encrypted image on non-encrypted device is not allowed", "an image that is not encrypted"},
		"write protection":    {"Flash is write protected", "lifts the protection"},
		"pending reset":       {"The firmware image was already updated on flash, pending reset.", "reboot, and burn again"},
	}, func(t *testing.T, r refusal) {
		h := fixtures.Healthy()
		h.Reply(" burn$", 1, "-E- "+r.said+"\n")
		steptest.On(t, h).Run("firmware", "image=other-board.bin", "allow-psid-change").Says("firmware failed", r.said, r.advice).
			Want(len(steptest.Started(h, " burn")) == 1, "one try, and no stronger flag")
	})
}

func TestRetailImageOnAnOEMCardNamesBothBoardsAndTheRisk(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Run("firmware", "image=other-board.bin").Refuses("wrong-psid").
		Says("HP_1380110017", "MT_1090111019", "--allow-psid-change")
	steptest.On(t, h).Run("firmware", "image=other-board.bin", "allow-psid-change").Says("can cost a port or the card").
		Want(len(steptest.Started(h, "--allow_psid_change burn")) == 2, "a crossflash of both cards").
		Want(len(steptest.Started(h, "nofs"))+len(steptest.Started(h, "ignore_dev_data")) == 0, "no flag that erases the card's GUIDs")
}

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
	steptest.Each(t, map[string]unfit{
		"another chip": {content: imageOf(image.Spec{DeviceID: 4099}), code: "wrong-chip", cause: "another chip (ConnectX-3)",
			answers: []string{"allow-psid-change", "reflash"}},
		"a later chip": {content: imageOf(image.Spec{Version: "16.35.2000"}), code: "wrong-chip", cause: "another chip"},
		"another PSID": {content: other, code: "wrong-psid", cause: "--allow-psid-change", answers: []string{"reflash", "no-backup"}},
		"no PSID": {content: imageOf(image.Spec{PSID: " "}), code: "wrong-psid", cause: "has no PSID",
			answers: []string{"allow-psid-change"}},
		"older":      {content: imageOf(image.Spec{Version: "2.33.5000"}), code: "older-firmware", cause: "--reflash"},
		"corrupt":    {content: imageOf(image.Spec{Corrupt: true}), code: "bad-image", cause: "corrupt"},
		"truncated":  {content: good[:len(good)/2], code: "bad-image", cause: "truncated"},
		"empty":      {code: "bad-image", cause: "is empty"},
		"error page": {content: "\n<!DOCTYPE html><html>403</html>", code: "bad-image", cause: "web page"},
		"wrong hash": {content: good, code: "wrong-sha256", cause: exec.Blob(good).
			SHA256(), answers: []string{"sha256=" + strings.Repeat("0", 64)}},
		"zip of others": {content: zipOf("a.bin", other, "b.bin", imageOf(image.Spec{PSID: "MT_1"})), code: "wrong-psid",
			cause: "2 images", answers: []string{"allow-psid-change"}},
		"zip of twins": {content: zipOf("a.bin", good, "b.bin", good), code: "bad-image", cause: "name one"},
		"zip of notes": {content: zipOf("readme.txt", "hello"), code: "bad-image", cause: "no .bin"},
		"half a zip":   {content: zipOf("a.bin", good)[:100], code: "bad-image", cause: "damaged"},
		"crowded zip":  {content: zipOf(slices.Repeat([]string{"a.bin", ""}, firmware.MaxZipEntries+1)...), code: "bad-image", cause: "limit"},
		"zip bomb":     {content: zipBomb(), code: "bad-image", cause: "limit"},
		"missing":      {code: "bad-image", cause: "fw.bin", prepare: func(h *fixtures.Host) { delete(h.Files, "/root/fw.bin") }},
		"no room": {content: good, code: "no-room", cause: "no room for the backup",
			prepare: func(h *fixtures.Host) { h.FreeSpace = 1 << 20 }},
		"not root": {content: good, code: "needs-root", cause: "sudo", prepare: func(h *fixtures.Host) { h.UID = 1000 }},
		"wrong CRC, and exit 0": {content: good, code: "bad-image", cause: "checksum", prepare: func(h *fixtures.Host) {
			h.Reply(" verify$", 0, "     /0x00000038-0x00009c77 (0x009c40)/ (BOOT2) - wrong CRC (exp:0x1234, act:0x4321)\n\n"+
				"-I- FW image verification succeeded. Image is bootable.\n")
		}},
		"another PSID under secure firmware": {content: other, code: "wrong-psid", cause: "secure firmware",
			answers: []string{"allow-psid-change", "no-backup"},
			prepare: func(h *fixtures.Host) { h.Cards[0].Secure, h.Cards[1].Secure = true, true }},
	}, func(t *testing.T, c unfit) {
		h := fixtures.Healthy()
		if h.Write("/root/fw.bin", c.content); c.prepare != nil {
			c.prepare(h)
		}
		steptest.On(t, h).Run("firmware", append(c.answers, "image=~/fw.bin")...).Refuses(c.code).Says(c.cause)
	})
}

func holds(card *fixtures.Card, spec image.Spec) bool {
	return bytes.Equal(card.Flash, image.Make(spec))
}

func TestBurnWaitsForARebootAndUndoBurnsTheBackup(t *testing.T) {
	h := fixtures.Healthy()
	before := h.Configuration()
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Exits(3).
		Want(holds(h.Cards[0], image.Spec{}) && holds(h.Cards[1], image.Spec{}), "both cards burned")
	h.Reboot()
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Exits(0).ChangesNothing()
	steptest.On(t, h).Undo("").Refuses("undo-by-name")
	steptest.On(t, h).Undo("firmware").Exits(3).Says("backups/0x0002c90300a10000/002-2.42.5700.bin")
	steptest.SameConfiguration(t, before, h)
}

func TestZipGivesTheImageForTheCardsBoard(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/root/固件 2.zip", zipOf("a.bin", imageOf(image.Spec{PSID: "MT_1"}), "__MACOSX/._b.bin", "junk", "fw/b.BIN", imageOf(image.Spec{})))
	steptest.On(t, h).Run("firmware", "image=~/固件 2.zip", "port=11:00.0").Exits(3).
		Want(holds(h.Cards[0], image.Spec{}) && !holds(h.Cards[1], image.Spec{}), "the named card alone burned")
}

func TestPatchedImageOfTheSameVersionIsBurnedOnlyWhenAskedAndOnce(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/root/patched.bin", imageOf(h.Cards[0].Running))
	steptest.On(t, h).Run("firmware", "image=patched.bin").Exits(0).ChangesNothing()
	steptest.On(t, h).Run("firmware", "image=patched.bin", "reflash").Exits(3)
	h.Reboot()
	steptest.On(t, h).Run("firmware", "image=patched.bin", "reflash").Exits(0).ChangesNothing()
}

func TestCrossflashAndItsUndoUseNoDangerousFlag(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Run("firmware", "image=other-board.bin", "allow-psid-change").Exits(3).Says("--allow_psid_change burn")
	steptest.On(t, h).Undo("firmware").Want(holds(h.Cards[0], h.Cards[0].Running), "the card's own image back")
	// A list of what is allowed also keeps out the flags that nobody has thought of.
	allowed := strings.Fields("mstflint -d -i query verify ri burn --allow_psid_change 0000:11:00.0 0000:62:00.0")
	for _, line := range steptest.Started(h, "mstflint ") {
		for word := range strings.FieldsSeq(line) {
			if !slices.Contains(allowed, word) && !strings.HasPrefix(word, "/") {
				t.Errorf("%s in %s", word, line)
			}
		}
	}
}

func TestSecureFirmwareIsBurnedOnlyWithoutABackup(t *testing.T) {
	h := steptest.Modern(fixtures.Healthy())
	h.Cards[0].Secure, h.Cards[1].Secure = true, true
	h.Write("/root/fw.bin", imageOf(image.Spec{Version: "16.35.3006"}))
	steptest.On(t, h).Run("firmware", "image=fw.bin").Refuses("no-backup").Says("--no-backup")
	steptest.On(t, h).Run("firmware", "image=fw.bin", "no-backup").Exits(3).NeverSays(" ri ")
	steptest.On(t, h).Undo("firmware").Says("Not taken back: the burn of 11:00.0").ChangesNothing()
}

func TestUnusableBackupStopsTheBurn(t *testing.T) {
	h := fixtures.Healthy()
	h.Reply("-i "+state.Dir+"/backups/.* verify", 1, "-E- FW image verification failed: Bad CRC.\n")
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Says("backup is not usable").Want(len(steptest.Started(h, " burn")) == 0, "no burn")
}

func TestBurnThatOnlySaysItSucceededFails(t *testing.T) {
	h := fixtures.Healthy()
	h.Reply(" burn$", 0, "Restoring signature                     - OK\n")
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Says("firmware failed", "not the image")
}

func TestHeldSemaphoreBlocksOnlyTheBurn(t *testing.T) {
	h := fixtures.Stuck()
	h.Reply("^mstflint -d", 1, "-E- Cannot open Device: Can not obtain Flash semaphore (63). You can run \"flint -clear_semaphore -d <device>\" to force semaphore unlock.\n")
	steptest.On(t, h).Apply("image=upgrade.bin").Exits(1).Says("flash-semaphore-held", "firmware blocked", "opensm ok").
		Want(len(steptest.Started(h, "semaphore")) == 0 && len(steptest.Started(h, " burn")) == 0, "the semaphore and the flash left alone")
}

func TestPowerCutInMidBurnIsToldWithWhatTheCardHolds(t *testing.T) {
	h := fixtures.Healthy()
	record := state.JobRecord{Job: exec.Job{Name: "burn-0000:11:00.0", Title: "the burn", Exclusive: true},
		BootID: "an earlier boot", Started: h.Now(), PID: 200}
	if err := state.Save(t.Context(), h, state.JobFile(record.Job.Name), record, 0o644); err != nil {
		t.Fatal(err)
	}
	steptest.On(t, h).Status().Blames("burn-interrupted").Says(fmt.Sprint("the card holds firmware ", h.Cards[0].Running.Version))
}

func TestASummaryCountsTheOtherCardsThatWait(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Run("firmware", "image=upgrade.bin").Exits(3).Says("11:00.0 waits for a reboot (and 1 more like it)")
}
