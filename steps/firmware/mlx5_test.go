package firmware_test

import (
	"bytes"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/fixtures/image"
	"ibwizard/steps/steptest"
)

const (
	firstCard  = "port=11:00.0"
	otherBoard = "MT_0000000008"
)

// connectX5 runs 16.35.2000 on both cards, and has an image in fw.bin.
func connectX5(content string) *fixtures.Host {
	h := steptest.Modern(steptest.Ethernet())
	h.Provide("mstfwreset")
	h.Write("/root/fw.bin", content)
	return h
}

func TestAnotherBoardsImageIsBurnedAndWaitsForTheReset(t *testing.T) {
	steptest.Each(t, map[string]string{"newer": "16.35.3006", "the same": "16.35.2000", "older": "16.28.1002"}, func(t *testing.T, version string) {
		spec := image.Spec{Version: version, PSID: otherBoard}
		h := connectX5(imageOf(spec))
		answers := []string{"image=fw.bin", firstCard, "allow-psid-change", "reflash"}
		steptest.On(t, h).Run("firmware", answers...).Exits(3).Blames("firmware-pending").Want(holds(h.Cards[0], spec), "the image on the flash")
		steptest.On(t, h).Run("firmware", answers...).Exits(3).ChangesNothing()
		steptest.On(t, h).Run("firmware", append(answers, "restart-driver")...).Exits(0).Blames().
			Want(h.Cards[0].Running.PSID == otherBoard && len(steptest.Started(h, " burn")) == 1, "the new PSID, from one burn")
	})
}

func TestAnotherBoardsImageIsUndoneBeforeTheReset(t *testing.T) {
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006", PSID: otherBoard}))
	before := h.Cards[0].Flash
	steptest.On(t, h).Run("firmware", "image=fw.bin", firstCard, "allow-psid-change").Exits(3)
	h.Write("/root/next.bin", imageOf(image.Spec{Version: "16.35.4030", PSID: otherBoard}))
	steptest.On(t, h).Run("firmware", "image=next.bin", firstCard).Refuses("wrong-psid").Says("reboot first")
	steptest.On(t, h).Undo("firmware").Exits(0).Want(bytes.Equal(h.Cards[0].Flash, before), "the card's own image back")
}

func TestTheSameVersionWaitsUntilTheCardHasRestarted(t *testing.T) {
	patched := imageOf(image.Spec{Version: "16.35.2000"}) + "\xff\xff\xff\xff"
	answers := []string{"image=fw.bin", firstCard, "reflash"}
	h := connectX5(patched)
	steptest.On(t, h).Run("firmware", answers...).Exits(3).Blames("firmware-pending")
	h.Reboot()
	steptest.On(t, h).Run("firmware", answers...).Exits(0).ChangesNothing()

	h = connectX5(patched)
	steptest.On(t, h).Run("firmware", append(answers, "restart-driver")...).Exits(0).Says("--yes reset")
	steptest.On(t, h).Run("firmware", append(answers, "restart-driver")...).Exits(0).ChangesNothing()
	h.Write("/root/fw.bin", patched+"\xff\xff\xff\xff")
	steptest.On(t, h).Run("firmware", answers...).Exits(3)
	h.Reply(" reset$", 1, "-E- Failed to send Register MFRL\n")
	steptest.On(t, h).Run("firmware", append(answers, "restart-driver")...).Exits(3)
}

func TestARestartedCardGetsItsAddressAndItsLinkBack(t *testing.T) {
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006"}))
	steptest.AddByHand(h, "10.9.0.1/24")
	steptest.On(t, h).Run("firmware", "image=fw.bin", "restart-driver").Exits(0).Leaves(h, "[10.9.0.1/24]").
		Want(steptest.Near(h).Active(), "a link when the step ends")
}

func TestARestartThatAlsoChangesTheModeRebuildsNothing(t *testing.T) {
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006"}))
	steptest.AddByHand(h, "10.9.0.1/24")
	steptest.Near(h).Stored = "ib"
	steptest.On(t, h).Run("firmware", "image=fw.bin", firstCard, "restart-driver").Exits(0).Says("gets a new interface")
}

func TestSettingsThatMoveAreGivenUpOnlyWithThePSID(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[0].SettingsOffset = 2
	steptest.On(t, h).Run("firmware", "image=upgrade.bin", firstCard).Says("firmware failed", "would erase the card's stored settings")
	steptest.On(t, h).Run("firmware", "image=other-board.bin", firstCard, "allow-psid-change").Exits(3).Says("may also erase")
}

func TestAFailureIsBlamedOnAQuestionOnlyIfOneWasDeclined(t *testing.T) {
	const (
		progress = "\x1b[2K\r\rReading flash section: 100%\x1b[2K\rDone."
		prompt   = "\n Do you want to continue ? (y/n) [n] : "
	)
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006"}))
	h.Reply(" burn$", 1, progress+"\n    An update is needed for the flash layout.\n"+prompt+"-E- Aborted by user\n")
	steptest.On(t, h).Run("firmware", "image=fw.bin").Says("before it wrote anything, after asking: An update is needed")
	h.Reply(" burn$", 1, prompt+"\n\rWriting Boot image component -  48%\n Received signal 15. Cleaning up ...")
	steptest.On(t, h).Run("firmware", "image=fw.bin").Says("firmware failed").NeverSays("before it wrote anything")
}

func TestOneFlashUnderTwoAddressesIsBurnedOnceInAPlan(t *testing.T) {
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006"}))
	h.Cards[1].GUID = h.Cards[0].GUID
	steptest.On(t, h).Run("firmware", "image=fw.bin", "dry-run").Says("mstflint -d 0000:11:00.0 -i").NeverSays("mstflint -d 0000:62:00.0 -i")
}

func connectX7(content string) *fixtures.Host {
	h := connectX5(content)
	h.Cards[0].Become(0x1021, "28.39.1002")
	h.Cards[0].Secure = true
	return h
}

func TestAnEncryptedImageIsNotCalledCorrupt(t *testing.T) {
	encrypted := imageOf(image.Spec{Version: "28.43.1014"}) + fixtures.Encrypted
	zipped := zipOf("a.bin", imageOf(image.Spec{PSID: otherBoard})+fixtures.Encrypted, "b.bin", encrypted)
	steptest.Each(t, map[string]string{"alone": encrypted, "in a zip": zipped}, func(t *testing.T, content string) {
		h := connectX7(content)
		steptest.On(t, h).Run("firmware", "image=fw.bin", "no-backup").Refuses("bad-image").
			Says("is encrypted, and mstflint 4.21.0 refuses to verify", "4.23", "--mft-archive").NeverSays("corrupt")
		steptest.On(t, steptest.WithMstflint(h, "4.23.0")).Run("firmware", "image=fw.bin", "no-backup").Exits(3).Says("checked only in part")
	})
	steptest.On(t, connectX5(imageOf(image.Spec{Version: "16.35.3006"}))).Run("firmware", "image=fw.bin").Exits(3).NeverSays("only in part")
}

func TestUnpackedToolsVerifyWhatTheSystemsRefuse(t *testing.T) {
	h := connectX7(imageOf(image.Spec{Version: "28.43.1014"}) + fixtures.Encrypted)
	h.Write("/root/new.deb", "")
	h.Archives["/root/new.deb"] = map[string]fixtures.File{
		"usr/bin/mstflint": {Mode: 0o755}, "usr/bin/mstconfig": {Mode: 0o755}, "usr/share/mstflint/mlxconfig_dbs/mlxconfig_host.db": {},
	}
	h.Reply("/mstconfig --version", 0, "mstconfig, mstflint 4.31.0, Git SHA Hash: N/A\n")
	steptest.On(t, h).Run("mft", "mft-archive=new.deb").Exits(0)
	steptest.On(t, h).Run("mft", "mft-archive=new.deb").Exits(0).ChangesNothing()
	steptest.On(t, h).Run("firmware", "image=fw.bin", "no-backup").Exits(3).Says("from-new.deb/usr/bin/mstflint -d 0000:11:00.0")
}

func TestACardWithTwinsIsBurnedAndRestartedOnce(t *testing.T) {
	h := connectX5(imageOf(image.Spec{Version: "16.35.3006"}))
	fixtures.AddTwins(steptest.Near(h))
	o := steptest.On(t, h).Run("firmware", "image=fw.bin", "restart-driver").Exits(0)
	burns, resets := steptest.Started(h, " burn"), steptest.Started(h, " reset")
	o.Want(len(burns) == 2 && len(resets) == 2, "one burn and one restart for each of two cards, not %q and %q", burns, resets)
}
