package local

import (
	"errors"
	"slices"
	"testing"

	"github.com/vishvananda/netlink/nl"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

func TestPFCIsReadFromItsNestedAttribute(t *testing.T) {
	reply := func(attribute int, value []byte) []byte {
		ieee := nl.NewRtAttr(dcbIEEE, nil)
		ieee.AddRtAttr(attribute, value)
		return slices.Concat([]byte{0, dcbGetIEEE, 0, 0}, nl.NewRtAttr(dcbInterface, nl.ZeroTerminated("eth0")).Serialize(), ieee.Serialize())
	}
	setting := make([]byte, 136)
	setting[0], setting[1] = 8, 1<<3
	pfc, err := pfcIn(reply(dcbIEEEPFC, setting))
	check.Must(t, err)
	check.Equal(t, "priorities", pfc.Enabled, uint8(1<<3))
	for _, without := range [][]byte{nil, {0}, reply(dcbIEEEPFC+1, setting), reply(dcbIEEEPFC, []byte{8})} {
		_, err := pfcIn(without)
		check.Equal(t, "unknown", errors.Is(err, exec.ErrUnknown), true)
	}
}

func TestLoopbackHasNoFlowControl(t *testing.T) {
	view := exec.NewView(t.Context(), new(Machine))
	_, err := view.Pause("lo")
	check.Equal(t, "pause is unsupported", errors.Is(err, errors.ErrUnsupported), true)
	_, err = view.PFC("lo")
	check.Equal(t, "PFC is unsupported", errors.Is(err, errors.ErrUnsupported), true)
}
