package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func cabled(h *fixtures.Host, rate string) *fixtures.Host {
	fixtures.Connect(steptest.Near(h), steptest.Near(h).Far, rate)
	return h
}

func TestTheCableIsNamedWhereverItCanBeRead(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Status().Blames().Says("the cable is Demo DAC-FDR, 2 m, passive copper, rated FDR")
	steptest.On(t, steptest.Ethernet()).Status().Blames().Says("the cable is Demo DAC-FDR, 2 m, passive copper, rated 40 Gb/s")
	steptest.On(t, cabled(steptest.Modern(fixtures.Healthy()), "NDR")).Status().Says("DAC-NDR, 2 m, passive copper, rated NDR")
}

func TestACableThatCannotBeReadIsLeftOut(t *testing.T) {
	steptest.Each(t, map[string]*fixtures.Host{"InfiniBand": fixtures.Healthy(), "Ethernet": steptest.Ethernet()},
		func(t *testing.T, h *fixtures.Host) {
			steptest.Near(h).BlankCable, steptest.Near(h).Far.BlankCable = true, true
			o := steptest.On(t, h).Status().Blames().NeverSays("the cable is")
			o.Want(len(o.Unread()) == 0 && h.Elapsed() == 0, "nothing unread, and no wait")
		})
}

func TestASlowLinkIsBlamedOnTheCablesRating(t *testing.T) {
	h := cabled(fixtures.Healthy(), "QDR")
	steptest.On(t, h).Status().Blames("link-slow").Says("This cable is rated QDR. Use one that is rated FDR.", "DAC-QDR")

	h = fixtures.Healthy()
	h.Write(infinibandPort+"rate", "14 Gb/sec (1X FDR)\n")
	steptest.On(t, h).Status().Blames("link-slow").Says("not all its lanes work")
	h.Write(infinibandPort+"rate", "40 Gb/sec (4X QDR)\n")
	steptest.On(t, h).Status().Blames("link-slow").Says("rated FDR, which is enough")
}

func TestFDR10IsToldFromQDR(t *testing.T) {
	status := func(cable, near, far string) steptest.Outcome {
		h := cabled(fixtures.Healthy(), cable)
		steptest.Near(h).Fastest, steptest.Near(h).Far.Fastest = near, far
		return steptest.On(t, h).Status()
	}
	status("QDR", "FDR10", "FDR10").Blames("link-slow").Says("runs at 40 Gb/s QDR, where both ends can do 40 Gb/s FDR10")
	status("FDR10", "FDR10", "FDR10").Blames()
	status("QDR", "FDR10", "QDR").Blames()
}

func TestMlxlinkNamesTheCableOfAnInfiniBandPort(t *testing.T) {
	h := steptest.Modern(fixtures.Healthy())
	h.Provide("mstlink")
	h.Reply("^mstlink -d \\S+ -m$", 0, "Supported Cable Speed : 0x0000003f (EDR,FDR,FDR10,QDR,DDR,SDR)\nStatus Opcode : 0\n"+
		"Cable Type : Active cable (active copper / optics)\nVendor Name : Acme\nVendor Part Number : AOC-15\n"+
		"Transfer Distance [m] : 15\nTemperature [C] : 48 [-10..80]\n")
	steptest.On(t, h).Status().Blames().Says("Acme AOC-15, 15 m, active cable, rated EDR, at 48 C")
}

func TestTheCardsTemperatureIsShown(t *testing.T) {
	h := steptest.Modern(fixtures.Healthy())
	steptest.On(t, h).Status().NeverSays("the chip")
	h.Write(steptest.FirstCard+"/hwmon/hwmon3/temp1_input", "61000\n")
	h.Write(steptest.FirstCard+"/hwmon/hwmon3/temp1_crit", "105000\n")
	steptest.On(t, h).Status().Blames().Says("11:00.0: the chip is at 61 C, and its limit is 105 C")
}

func TestAnEmptyPortDoesNotHideWhyTheCabledOneIsDead(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Near(peer).Up = false
	steptest.On(t, here).Doctor().Blames("no-link").Says("DAC-FDR").NeverSays("has to be up first")
}
