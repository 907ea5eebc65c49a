package probe

import (
	"errors"
	"math"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

const (
	flintSample = `Image type:            FS2
FW Version:            2.42.5000
FW Version(Running):   2.40.7000
Device ID:             4099
Description:           Node             Port1
GUIDs:                 0002c90300abcde0 0002c90300abcde1
PSID:                  MT_1090120019
`
	settingsSample = "Configurations:   Default   Current   Next Boot\r\n" +
		"*    LINK_TYPE_P1   IB(1)   IB(1)   ETH(2)\r\n*RO  NUM_OF_VFS   0   8   4\n" +
		"     ROCE_CONTROL   ROCE_ENABLE(2)\n     PORT_OWNER  N/A\n"
	mlxlinkSample = "State  : \x1b[31mPolling\x1b[0m\nSpeed  : N/A\nStatus Opcode  : 1024\nRecommendation : Cable is unplugged.\n"
	mstSample     = "/dev/mst/mt4099_pciconf0  - PCI configuration cycles access.\n   domain:bus:dev.fn=0000:11:00.0 addr.reg=88\n"
	kernelSample  = "[    5.1] mlx4_core 0000:11:00.0: Missing UAR, aborting\n[    6.0] mlx4_core: Initializing\n"
	opensmSample  = "0x01 -> old: ERR 0001: forgotten\n0x02 -> SUBNET UP\n" +
		"0x01 -> osm_vendor_bind: ERR 5422: Unable to find port\n0x80 -> Exiting SM\n"
	ofedSample = "These packages should be removed before uninstalling OFED:\n\nqemu ceph\n\n" +
		"Run:\nyum install -y tk\nSee /tmp/ofed.log\n"
	tableSample = " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n" +
		" 2 1000 0.1 0.09 5.6\nA warning\n 4 1000 0.2 0.18 5.6\n"
	iperfSample = "[  5] 0.0-5.0 sec 5 GBytes 9000 Mbits/sec\n[SUM] 0.0-5.0 sec 9 GBytes 17.0 Gbits/sec sender\n" +
		"[SUM] 0.0-5.0 sec 9 GBytes 16500 Mbits/sec receiver\n"
	qperfSample = "tcp_bw:\n    bw  =  500 MB/sec\ntcp_lat:\n    latency  =  1.5 ms\n"
	pingSample  = "3 packets transmitted, 2 received, 33% packet loss\nrtt min/avg/max/mdev = 0.1/0.250/0.4/0.1 ms\n"
	shellSample = "# ID=no\nID=debian\nNAME=\"Room #5\" # where\nexport PORTS='a b'\nID=ubuntu # later\r\n"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.006 {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestFirmwareToolParsers(t *testing.T) {
	firmware, err := ParseFlintQuery(exec.Output{Text: flintSample})
	check.Must(t, err)
	check.Equal(t, "query", firmware, Firmware{"FS2", "2.42.5000", "2.40.7000", "MT_1090120019", "", 4099, 0x0002c90300abcde0, false})
	check.Equal(t, "settings", ParseSettings(settingsSample), map[string]int{"LINK_TYPE_P1": 2, "NUM_OF_VFS": 4, "ROCE_CONTROL": 2})
	check.Equal(t, "mst status", ParseMSTStatus(mstSample), []MSTNode{{"/dev/mst/mt4099_pciconf0", "0000:11:00.0"}})
	diagnosis, _ := ParseMlxlink(mlxlinkSample)
	check.Equal(t, "mlxlink", diagnosis, LinkDiagnosis{State: "Polling", Speed: "N/A", Opcode: 1024, Recommendation: "Cable is unplugged."})
	suite, version := ParseToolVersion("mlxfwreset 1.0.0, mft 4.22.1-11, built on")
	check.Equal(t, "version", suite+" "+string(version), "mft 4.22.1-11")
}

func TestImageIsSoundOnlyWhenFlintSaysSo(t *testing.T) {
	const confirmed = "-I- FW image verification succeeded. Image is bootable.\n"
	for output, sound := range map[exec.Output]bool{
		{Text: confirmed}: true, {Text: "(DDR) - wrong CRC (exp:0x1, act:0x2)\n" + confirmed}: false, {}: false,
		{Text: confirmed, Exit: 1}: false, {Text: confirmed, Signal: "killed"}: false, {Text: "-E- Bad section\n" + confirmed}: false,
	} {
		_, err := ParseFlintVerify(output)
		check.Equal(t, output.Text, err == nil, sound)
	}
}

func TestToolErrorsAreFoundDespiteExitZero(t *testing.T) {
	for text, want := range map[string]error{
		"-E- The Device doesn't support LINK_TYPE_P1 parameter":                        ErrNoSetting,
		"-E- Can not obtain Flash semaphore.":                                          ErrSemaphore,
		"take semaphore: Permission denied\n-E- Can not obtain Flash semaphore.":       ErrLockdown,
		"-E- The firmware image was already updated on flash, pending reset.":          ErrPendingReset,
		"-E- Unsupported FW (version 2.31.5000 or above required for CX3/PRO)":         ErrOldFirmware,
		"-W- Running quick query - Skipping full image integrity checks.\nPSID: MT_01": nil,
	} {
		if err := ToolError(exec.Output{Text: text}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func TestLogParsers(t *testing.T) {
	check.Equal(t, "kernel", ParseKernelLog(kernelSample),
		[]KernelEvent{{MissingUAR, "0000:11:00.0", "mlx4_core 0000:11:00.0: Missing UAR, aborting", 5100 * time.Millisecond}})
	check.Equal(t, "opensm", ParseOpenSMLog(opensmSample),
		OpenSMLog{Error: "osm_vendor_bind: ERR 5422: Unable to find port", BindFailed: true, Exited: true})
	check.Equal(t, "opensm restarted", ParseOpenSMLog(opensmSample+"0x80 -> OpenSM 3.3.23\n"), OpenSMLog{})
	check.Equal(t, "installer", ParseOFEDReport(ofedSample),
		OFEDReport{Dependants: []string{"qemu", "ceph"}, MissingPackages: []string{"tk"}, Log: "/tmp/ofed.log"})
	check.Equal(t, "bundle name", ParseOFEDVersion("MLNX_OFED_LINUX-4.9-7.1.0.0-debian10.0-x86_64.tgz"), "4.9-7.1.0.0")
}

func TestMeasurementParsers(t *testing.T) {
	check.Equal(t, "perftest", ParsePerftest(tableSample), []Sample{{Bytes: 2, Gbps: 0.09}, {Bytes: 4, Gbps: 0.18}})
	gbps, _ := ParseIperf(iperfSample)
	near(t, "iperf", gbps, 16.5)
	gbps, latency := ParseQperf(qperfSample)
	near(t, "qperf", gbps, 4)
	near(t, "qperf latency", latency, 1500)
	check.Equal(t, "ping", ParsePings(pingSample), Pings{3, 2, 250})
	check.Equal(t, "busybox ping", ParsePings("3 packets transmitted, 3 packets received"), Pings{Sent: 3, Received: 3})
	failure, line := ParseTestFailure("Couldn't connect to peer:18515\n \x1b[1mPort number 1 state is Down\n")
	check.Equal(t, "the cause, not its symptom", string(failure)+": "+line, "port-not-active: Port number 1 state is Down")
}

func TestSysfsParsers(t *testing.T) {
	for text, want := range map[string]Rate{
		"56 Gb/sec (4X FDR)": {Gbps: 56, Lanes: 4, Name: "FDR"}, "2.5 Gb/sec (1X)": {Gbps: 2.5, Lanes: 1, Name: "SDR"},
		"40 Gb/sec (4X FDR10)": {Gbps: 40, Lanes: 4, Name: "FDR10"}, "invalid": {},
	} {
		check.Equal(t, text, ParseRate(text), want)
	}
	near(t, "QDR data rate", RateOf("QDR", 4).DataGbps(), 32)
	for _, text := range []string{
		"0x0002c90300abcde1", "0X2C90300ABCDE1", "0002c90300abcde1", probetest.FirstGUID, "fe80:0000:0000:0000:" + probetest.FirstGUID,
		"fe80::2:c903:ab:cde1", "80:00:00:48:fe:80:00:00:00:00:00:00:00:02:c9:03:00:ab:cd:e1",
	} {
		check.Equal(t, text, ParseGUID(text), 0x0002c90300abcde1)
	}
	check.Equal(t, "no GUID", ParseGUID("ALL"), 0)
	near(t, "PCIe 3.0 x8", ParsePCIeLink("8.0 GT/s PCIe", "8").Gbps(), 63.015)
	check.Equal(t, "no PCIe link", []PCIeLink{ParsePCIeLink("Unknown speed", "8"), ParsePCIeLink("8 GT/s", "255")}, []PCIeLink{{}, {}})
	check.Equal(t, "states", []State{parseState("2: INIT", logicalStates), parseState("9: ?", logicalStates)}, []State{Initializing, ""})
	check.Equal(t, "variables", ParseShellVariables(shellSample), map[string]string{"ID": "ubuntu", "NAME": "Room #5", "PORTS": "a b"})
}

func TestVersionsCompareByNumber(t *testing.T) {
	for pair, want := range map[[2]Version]int{
		{"2.9.1000", "2.42.5000"}: -1, {"4.25.1-11", "4.25"}: 0, {"28.33.0751", "28.33.751"}: 0, {"4.26", "4.25.9"}: 1,
	} {
		check.Equal(t, string(pair[0]), pair[0].Compare(pair[1]), want)
	}
}
