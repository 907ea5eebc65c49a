package probe

import (
	"errors"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
)

func machineWithTools(t *testing.T, version string) *testMachine {
	m := newMachine(t)
	m.connectX3()
	m.commands["mstconfig --version"] = exec.Output{Text: "mstconfig, mstflint " + version + ", Git SHA Hash: N/A\n"}
	m.commands["mstflint -d 0000:11:00.0 query"] = exec.Output{Text: "FW Version: 2.42.5000\n"}
	return m
}

func TestToolsAreKeptOffACard(t *testing.T) {
	for want, arrange := range map[error]func(*testMachine){
		nil:          func(*testMachine) {},
		ErrNeedsRoot: func(m *testMachine) { m.other[exec.ReadSelf].Self.UID = 1000 },
		ErrNoTools:   func(m *testMachine) { m.commands["mstconfig --version"] = exec.Output{Text: "mstflint 4.26.0"} },
		ErrLockdown:  func(m *testMachine) { m.write("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n") },
		ErrBurning: func(m *testMachine) {
			m.write(state.Dir+"/jobs/burn-0000:11:00.0.json", `{"format": 1, "data": {"pid": 9}}`)
			m.write("/proc/9/cmdline", "ibwizard\x00"+exec.JobCommand+"\x00burn-0000:11:00.0\x00")
		},
	} {
		m := machineWithTools(t, "4.25.1")
		arrange(m)
		flash := m.host().Cards()[0].Flash()
		if !errors.Is(flash.Err, want) || (flash.Version != "") != (want == nil) {
			t.Errorf("got %+v, want the error %v", flash, want)
		}
	}
}

func TestPrivateToolsServeACardThatTheSystemsHaveDropped(t *testing.T) {
	m := machineWithTools(t, "4.31.0")
	const bin = ToolsDir + "/mft-4.22/usr/bin/"
	m.write(bin+"flint", "")
	m.commands[bin+"flint_ext --version"] = exec.Output{}
	m.commands[bin+"mlxconfig --version"] = exec.Output{Text: "mlxconfig, mft 4.22.1-11, built on"}
	tools, _ := m.host().Cards()[0].Tools()
	equal(t, "tools", []string{tools.String(), tools.Flint}, []string{"MFT 4.22.1-11 (private copy)", bin + "flint_ext"})
}

func TestToolsThatDoNotStartNameTheirLibrary(t *testing.T) {
	m := machineWithTools(t, "")
	m.commands["mstconfig --version"] = exec.Output{Exit: 127, Text: "mstconfig: error while loading shared libraries: libxml2.so.2: cannot open"}
	all, err := m.host().Toolsets()
	must(t, err)
	equal(t, "library", all[0].MissingLibrary(), "libxml2.so.2")
	equal(t, "fits", all[0].Fits(Models[0]), false)
}

func TestStoredModeWhenOnlyOnePortHasTheSetting(t *testing.T) {
	m := machineWithTools(t, "4.21.0")
	const query = "mstconfig -d 0000:11:00.0 query "
	lacking := exec.Output{Exit: 3, Text: "-E- The Device doesn't support LINK_TYPE_P2 parameter\n"}
	m.commands[query+"LINK_TYPE_P1 LINK_TYPE_P2"], m.commands[query+"LINK_TYPE_P2"] = lacking, lacking
	m.commands[query+"LINK_TYPE_P1"] = exec.Output{Text: "  LINK_TYPE_P1   VPI(3)\n"}
	ports := m.host().Ports()
	mode, err := ports[0].StoredMode()
	must(t, err)
	equal(t, "mode", mode, ModeAuto)
	if _, err := ports[1].StoredMode(); !errors.Is(err, ErrNoSetting) {
		t.Errorf("got %v, want %v", err, ErrNoSetting)
	}
}
