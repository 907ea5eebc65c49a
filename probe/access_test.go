package probe

import (
	"errors"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/state"
	"ibwizard/probe/probetest"
)

func machineWithTools(t *testing.T, version string) *probetest.Machine {
	m := probetest.NewMachine(t)
	m.ConnectX3()
	m.Commands["mstconfig --version"] = exec.Output{Text: "mstconfig, mstflint " + version + ", Git SHA Hash: N/A\n"}
	m.Commands["mstflint -d 0000:11:00.0 query"] = exec.Output{Text: "FW Version: 2.42.5000\n"}
	return m
}

func TestToolsAreKeptOffACard(t *testing.T) {
	for want, arrange := range map[error]func(*probetest.Machine){
		nil:          func(*probetest.Machine) {},
		ErrNeedsRoot: func(m *probetest.Machine) { m.Other[exec.ReadSelf].Self.UID = 1000 },
		ErrNoTools:   func(m *probetest.Machine) { m.Commands["mstconfig --version"] = exec.Output{Text: "mstflint 4.26.0"} },
		ErrLockdown: func(m *probetest.Machine) {
			m.Write("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n")
		},
		ErrBurning: func(m *probetest.Machine) {
			m.Write(state.Dir+"/jobs/burn-0000:11:00.0.json", `{"format": 1, "data": {"pid": 9}}`)
			m.Write("/proc/9/cmdline", "ibwizard\x00"+exec.JobCommand+"\x00burn-0000:11:00.0\x00")
		},
	} {
		m := machineWithTools(t, "4.25.1")
		arrange(m)
		flash := NewHost(m.View()).Cards()[0].Flash()
		if !errors.Is(flash.Err, want) || (flash.Version != "") != (want == nil) {
			t.Errorf("got %+v, want the error %v", flash, want)
		}
	}
}

func TestPrivateToolsServeACardThatTheSystemsHaveDropped(t *testing.T) {
	m := machineWithTools(t, "4.31.0")
	const bin = ToolsDir + "/mft-4.22/usr/bin/"
	m.Write(bin+"flint", "")
	m.Commands[bin+"flint_ext --version"] = exec.Output{}
	m.Commands[bin+"mlxconfig --version"] = exec.Output{Text: "mlxconfig, mft 4.22.1-11, built on"}
	tools, _ := NewHost(m.View()).Cards()[0].Tools()
	check.Equal(t, "tools", []string{tools.String(), tools.Flint}, []string{"MFT 4.22.1-11 (private copy)", bin + "flint_ext"})
}

func TestToolsThatDoNotStartNameTheirLibrary(t *testing.T) {
	m := machineWithTools(t, "")
	m.Commands["mstconfig --version"] = exec.Output{Exit: 127,
		Text: "mstconfig: error while loading shared libraries: libxml2.so.2: cannot open"}
	all, err := NewHost(m.View()).Toolsets()
	check.Must(t, err)
	check.Equal(t, "library", all[0].MissingLibrary(), "libxml2.so.2")
	check.Equal(t, "fits", all[0].Fits(Models[0]), false)
}

func TestStoredModeWhenOnlyOnePortHasTheSetting(t *testing.T) {
	m := machineWithTools(t, "4.21.0")
	const query = "mstconfig -d 0000:11:00.0 query "
	lacking := exec.Output{Exit: 3, Text: "-E- The Device doesn't support LINK_TYPE_P2 parameter\n"}
	m.Commands[query+"LINK_TYPE_P1 LINK_TYPE_P2"], m.Commands[query+"LINK_TYPE_P2"] = lacking, lacking
	m.Commands[query+"LINK_TYPE_P1"] = exec.Output{Text: "  LINK_TYPE_P1   VPI(3)\n"}
	ports := NewHost(m.View()).Ports()
	mode, err := ports[0].StoredMode()
	check.Must(t, err)
	check.Equal(t, "mode", mode, ModeAuto)
	if _, err := ports[1].StoredMode(); !errors.Is(err, ErrNoSetting) {
		t.Errorf("got %v, want %v", err, ErrNoSetting)
	}
}
