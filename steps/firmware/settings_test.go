package firmware_test

import (
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const allSettings = " -e query"

func TestSettingsThatDifferFromTheDefaultComeFirst(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Cards[1].Ports[0].Stored = "ib"
	o := steptest.On(t, h).Run("firmware").Exits(0).ChangesNothing()
	var rows []string
	for _, line := range o.Steps[0].Details {
		if strings.HasPrefix(line, "  ") {
			rows = append(rows, strings.Join(strings.Fields(line), " "))
		}
	}
	o.Want(slices.Equal(rows, []string{
		"LINK_TYPE_P1: ETH(2), default IB(1)", "LINK_TYPE_P1: IB(1), now ETH(2)",
		"SRIOV_EN: False(0)", "NUM_OF_VFS: 8", "SRIOV_EN: False(0)", "NUM_OF_VFS: 8",
	}), "the changed rows of both cards, and then the others, not %q", rows)
}

func TestOnlyTheStepItselfReadsAllSettings(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Status().Says("`ibwizard run firmware` lists the settings")
	steptest.On(t, h).Doctor()
	steptest.On(t, h).Apply()
	steptest.On(t, h).Run("firmware", "image=upgrade.bin").Want(len(steptest.Started(h, allSettings)) == 0, "no whole table yet")
	steptest.On(t, h).Run("firmware").Says("No stored setting of 11:00.0 differs", "LINK_TYPE_P2").
		Want(len(steptest.Started(h, allSettings)) == 2, "one table for each card")
}

func TestSettingsThatCannotBeListedAreNoFault(t *testing.T) {
	for said, want := range map[string]string{
		"-E- Failed to query device current configuration\n":                                                  "The settings of 11:00.0 were not read: Failed to query",
		"-E- Unsupported FW (version 2.31.5000 or above required for CX3/PRO)\n":                              "11:00.0 stores no settings",
		"Configurations:   Next Boot\n         SRIOV_EN     True(1)\n-E- Failed to query some of the TLVs:\n": "does not tell the defaults",
	} {
		h := fixtures.Healthy()
		h.Reply(allSettings, 3, said)
		steptest.On(t, h).Run("firmware").Exits(0).Blames().Says(want)
	}
}

func TestABlueFieldIsToldHowToBecomeAPlainNIC(t *testing.T) {
	const set = "mstconfig -d 0000:11:00.0 set INTERNAL_CPU_"
	h := steptest.Ethernet()
	h.Cards[0].Become(0xa2d6, "24.33.1048")
	steptest.On(t, h).Run("firmware").ChangesNothing().NeverSays("INTERNAL_CPU_MODEL=").
		Says(set+"PAGE_SUPPLIER=1", set+"ESWITCH_MANAGER=1", set+"IB_VPORT0=1", set+"OFFLOAD_ENGINE=1", "power-cycle")
	h.Cards[0].Become(0xa2dc, "32.43.1014")
	steptest.WithMstflint(h, "4.31.0")
	steptest.On(t, h).Status().Says(set + "OFFLOAD_ENGINE=1").NeverSays("PAGE_SUPPLIER")
	h.Reply(allSettings, 0, "Configurations:   Default   Current   Next Boot\n*   INTERNAL_CPU_OFFLOAD_ENGINE   ENABLED(0)   DISABLED(1)   DISABLED(1)\n")
	steptest.On(t, h).Run("firmware").Says("is set to be a plain NIC").NeverSays(set).Want(len(steptest.Started(h, " set ")) == 0, "nothing set")
}

func TestThePSIDTellsWhereImagesComeFrom(t *testing.T) {
	for psid, want := range map[string]string{
		"HP_1380110017": "of HPE, which publishes its images at https://support.hpe.com/",
		"MT_1090111019": "network.nvidia.com", "DEL2180110032": "of Dell", "NVD0000000087": "that system's updates",
		"XYZ0000000001": "whoever sold the board",
	} {
		h := fixtures.Healthy()
		h.UID, h.Cards[0].Running.PSID = 1000, psid
		steptest.On(t, h).Status().Says("PSID "+psid+" is ", want)
	}
}

func TestAnImageIsPromisedToRaiseTheRateOnlyWhereItCan(t *testing.T) {
	type board struct {
		psid, cable string
		width       int
		want        string
	}
	steptest.Each(t, map[string]board{
		"at the chip's top":         {"HP_1380110017", "FDR", 8, "No image would raise the rate of 11:00.0: 56 Gb/s is the most"},
		"a slow link":               {"HP_1380110017", "QDR", 8, "only if its release notes add a speed"},
		"a QDR board":               {"MT_1090110018", "QDR", 8, "That of the FDR board, PSID MT_1090120019, raises the rate"},
		"a QDR board in a low slot": {"MT_1090110018", "QDR", 4, "No image would make 11:00.0 faster"},
	}, func(t *testing.T, b board) {
		h := fixtures.Healthy()
		fixtures.Connect(steptest.Near(h), steptest.Near(h).Far, b.cable)
		h.UID, h.Cards[0].Running.PSID, h.Cards[0].Width = 1000, b.psid, b.width
		steptest.On(t, h).Status().Says(b.want)
	})
}
