package replay

import (
	"errors"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe"
	"ibwizard/probe/probetest"
)

func recordedCommand(line, printed string) bundle.Reading {
	return bundle.Reading{
		Request:  exec.Request{Kind: exec.ReadCommand, Command: &exec.Command{Argv: strings.Fields(line)}},
		Response: exec.Response{Output: &exec.Output{Text: printed}},
	}
}

func TestAToolIsAnsweredInAnySpellingAndOnlyFromRecordedRows(t *testing.T) {
	const first, second = " LINK_TYPE_P1 IB(1)\n", " LINK_TYPE_P2 ETH(2)\n"
	view := exec.NewView(t.Context(), New(bundle.Recording{Reads: []bundle.Reading{
		recordedCommand("mstconfig -d 0000:11:00.0 query LINK_TYPE_P1 LINK_TYPE_P2", first+second),
		recordedCommand("systemctl show -p Id,ActiveState opensm", "Id=opensm\nActiveState=active\n"),
	}}))
	ask := func(line string) exec.Output { return view.Query(exec.Run(strings.Fields(line)...)) }
	check.Equal(t, "a setting", ask("mstconfig --dev=11:00.0 q LINK_TYPE_P2"), exec.Output{Text: second})
	check.Equal(t, "a property", ask("systemctl show --property=Id opensm"), exec.Output{Text: "Id=opensm\n"})
	partial := ask("mstconfig -d 11:00.0 query LINK_TYPE_P1 NUM_OF_VFS")
	check.Equal(t, "the recorded row", partial.Text, first)
	check.Equal(t, "the other row is unknown", errors.Is(partial.Failed(), exec.ErrUnknown), true)
}

func TestAPacketIsAnsweredWhateverItsTransactionID(t *testing.T) {
	const lastByteOfID = 64 + 15
	m, us := probetest.NewMachine(t), probetest.OurNode()
	m.ConnectX3()
	probetest.Cable(us, 1, &probetest.Node{GUID: 7, Description: "far"}, 1)
	m.Umad = us.Umad(t)
	recorder := &bundle.Recorder{Machine: m}
	farEnd := func(machine exec.Machine) probe.FarEnd {
		return probe.NewHost(exec.NewView(t.Context(), machine)).Ports()[0].FarEnd()
	}
	want := farEnd(recorder)
	check.Must(t, want.Err)
	recording := recorder.Recording()
	for _, reading := range recording.Reads {
		if exchange := reading.Request.Exchange; exchange != nil {
			exchange.Message[lastByteOfID]++
		}
	}
	check.Equal(t, "far end", farEnd(New(recording)), want)
}

func TestAnInterfaceOfAFunctionIsFoundInItsClass(t *testing.T) {
	const function = pciDevices + "/0000:11:00.0"
	view := exec.NewView(t.Context(), New(bundle.Recording{Reads: []bundle.Reading{
		{Request: exec.Request{Kind: exec.ReadDir, Subject: function + "/net"}, Response: exec.Response{Names: []string{"ib0"}}},
		{Request: exec.Request{Kind: exec.ReadFile, Subject: function + "/net/ib0/mtu"}, Response: exec.Response{Data: exec.Blob("2044")}},
	}}))
	check.Equal(t, "MTU", view.Value("/sys/class/net/ib0/mtu"), "2044")
}

func TestAnEarlierMlxlinkReportAnswersOneWithTheModule(t *testing.T) {
	const report = "Status Opcode : 1024\n"
	view := exec.NewView(t.Context(), New(bundle.Recording{Reads: []bundle.Reading{recordedCommand("mstlink -d 0000:11:00.0", report)}}))
	check.Equal(t, "report", view.Query(exec.Run("mstlink", "-d", "0000:11:00.0", "-m")), exec.Output{Text: report})
}
