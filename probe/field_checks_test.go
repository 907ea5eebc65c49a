package probe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

// fieldChecks has a check for each folder of captures.
var fieldChecks = map[string]func(*capture){
	"dmesg": checkKernelLog, "flint": checkFlint, "mlxconfig": checkMlxconfig, "mlxlink": checkMlxlink, "mst": checkMST,
	"ofed": checkOFED, "perftest": checkPerftest,
	"mlxfwreset": func(c *capture) { c.expect("failed", ToolError(c.output()) != nil, c.fact("error") != "") },
	"ibping": func(c *capture) {
		pings := ParsePings(c.text)
		c.about("sent", float64(pings.Sent))
		c.about("received", float64(pings.Received))
		c.is("avg_ms", fmt.Sprintf("%.3f", pings.AverageUS/1000))
	},
	"iperf": func(c *capture) {
		gbps, _ := ParseIperf(c.text)
		c.about("sum", gbps)
	},
	"qperf": func(c *capture) {
		gbps, latency := ParseQperf(c.text)
		c.about("bw", gbps/8)
		c.about("tcp_bw", gbps/8)
		c.about("tcp_lat", latency)
	},
	"opensm": func(c *capture) {
		log := ParseOpenSMLog(c.text)
		c.expect("failed to bind, exited", []bool{log.BindFailed, log.Exited}, []bool{true, true})
		words := map[string]string{"ERR": c.facts["error"], "bind_failed": "osm_opensm_bind",
			"no_local_ports": "No local ports"}[c.fact("error")]
		c.expect(log.Error, words != "" && strings.Contains(log.Error, words), true)
	},
	"sysfs": func(c *capture) {
		first, _, _ := strings.Cut(c.text, "\n")
		set, sensed := ParseModeFile(first)
		c.is("configured", string(set))
		c.is("current", string(sensed))
	},
}

func checkKernelLog(c *capture) {
	kept, err := exec.MatchLines(c.text, kernelLogSubjects)
	check.Must(c, err)
	c.expect("events that pass the filter", len(ParseKernelLog(strings.Join(kept, "\n"))), len(ParseKernelLog(c.text)))
	var kinds []KernelEventKind
	var addresses []string
	for _, event := range ParseKernelLog(c.text) {
		if event.Kind != ProbeFailed && event.Kind != DriverStarted { // they go with any other cause
			kinds, addresses = append(kinds, event.Kind), append(addresses, event.PCI)
		}
	}
	var want []KernelEventKind
	for fact, kind := range map[string]KernelEventKind{
		"error=connected_mode_unsupported": ConnectedRefused, "error=multicast_join": JoinFailed, "error=lockdown": LockdownRefusal,
		"error=missing_uar": MissingUAR, "error=port_type_unsupported": ModeRefused, "error=fw_preinit_timeout": FirmwareStuck,
		"error=cable_error": CableFault, "error=symbol_version": SymbolMismatch, "assigned=false": NoAddressSpace,
		"slot_power=25W": SlotPowerLow, "cable=plugged": CablePlugged, "cable=unplugged": CableUnplugged,
	} {
		if key, value, _ := strings.Cut(fact, "="); c.fact(key) == value {
			want = append(want, kind)
		}
	}
	if c.fact("cable") == "" {
		kinds = slices.DeleteFunc(kinds, func(kind KernelEventKind) bool { return kind == CablePlugged })
	}
	c.expect("kinds", slices.Compact(slices.Sorted(slices.Values(kinds))), slices.Sorted(slices.Values(want)))
	c.is("bdf", strings.Join(slices.Compact(addresses), ","))
	c.is("bdfs", strings.Join(slices.Compact(addresses), ","))
}

// checkToolOutcome handles a version or a failure, and returns false for any other capture.
func checkToolOutcome(c *capture) bool {
	if strings.HasPrefix(c.name, "version") {
		_, version := ParseToolVersion(c.text)
		c.is("version", string(version))
		return true
	}
	err := ToolError(c.output())
	c.expect(fmt.Sprint("failed: ", err), err != nil, c.fact("error") != "")
	want := map[string]error{
		"psid_mismatch": ErrPSIDMismatch, "psid_change_needs_no_fw_ctrl": ErrSecure, "flash_write_protected": ErrProtected,
		"unsupported_device": ErrUnsupported, "lockdown": ErrLockdown, "encrypted_image_on_plain_device": ErrEncrypted,
	}
	for cause, known := range want {
		c.expect(cause, errors.Is(err, known), cause == c.fact("error") || cause == c.fact("cause"))
	}
	return err != nil
}

func checkFlint(c *capture) {
	switch {
	case strings.Contains(c.name, "verify"):
		failsafe, err := ParseFlintVerify(c.output())
		c.expect("sound", err == nil, c.fact("result") == "ok")
		c.is("failsafe", fmt.Sprint(failsafe))
	case c.fact("result") == "SIGSEGV":
		_, err := ParseFlintQuery(exec.Output{Exit: -1, Signal: "segmentation fault"})
		c.expect("names the signal", strings.Contains(fmt.Sprint(err), "segmentation fault"), true)
	case !checkToolOutcome(c) && c.fact("fw") != "":
		firmware, err := ParseFlintQuery(c.output())
		check.Must(c, err)
		c.is("image_type", firmware.Format)
		c.is("fw", string(firmware.Version))
		c.is("psid", firmware.PSID)
		c.about("device_id", float64(firmware.DeviceID))
		c.expect("running", string(firmware.Running), c.fact("fw_running"))
		c.expect("secure", firmware.Secure, c.fact("security") == "secure-fw")
		if c.fact("guids") == "unset" {
			c.expect("blank GUID", firmware.GUID.Blank(), true)
		}
	}
}

// The index words these facts freely: a row's name, then its values, the last of which counts.
var settingFact = regexp.MustCompile(`^([A-Z_0-9]{8,})\b.*?(\d+)\)?$`)

func checkMlxconfig(c *capture) {
	if checkToolOutcome(c) {
		return
	}
	settings := ParseSettings(c.text)
	c.expect("has settings", len(settings) > 0, true)
	for key, value := range c.facts {
		if match := settingFact.FindStringSubmatch(strings.TrimSuffix(key+"="+value, "=")); match != nil {
			c.expect(match[1], fmt.Sprint(settings[match[1]]), match[2])
		}
	}
}

func checkMlxlink(c *capture) {
	diagnosis, ok := ParseMlxlink(c.text)
	if c.expect("is a port's report", ok, !strings.HasPrefix(c.name, "pcie")); !ok {
		return
	}
	c.is("state", diagnosis.State)
	c.is("speed", diagnosis.Speed)
	c.is("width", diagnosis.Width)
	c.about("opcode", float64(diagnosis.Opcode))
	c.expect("recommendation", strings.HasPrefix(diagnosis.Recommendation, c.facts["recommendation"]), true)
	c.expect("cable", strings.Contains(diagnosis.CableSpeeds, c.fact("cable_max")), true)
}

func checkMST(c *capture) {
	if checkToolOutcome(c) {
		return
	}
	var cards, names []string
	for _, node := range ParseMSTStatus(c.text) {
		if strings.Contains(node.Path, "pciconf") {
			cards, names = append(cards, node.PCI), append(names, node.Path)
		}
	}
	slices.Sort(cards)
	c.expect("has nodes", len(cards) > 0, c.facts["modules"] != "not loaded")
	c.about("cards", float64(len(cards)))
	c.about("nodes", float64(len(ParseMSTStatus(c.text))))
	c.is("conf", strings.Join(names, ","))
	c.is("bdf", strings.Join(cards, ","))
	c.is("bdfs", strings.Join(cards, ","))
}

func checkOFED(c *capture) {
	report := ParseOFEDReport(c.text)
	c.is("version", string(ParseOFEDVersion(c.text)))
	c.is("log", report.Log)
	c.expect("succeeded", report.Succeeded, c.fact("result") == "ok")
	c.expect("missing", strings.Join(report.MissingPackages, " "), c.facts["packages"])
	c.expect("package", report.FailedPackage, c.fact("package"))
	c.expect("holder", report.Holder, c.fact("holder"))
	c.expect("build failed", report.BuildFailed, c.fact("error") == "build_failed")
	c.expect("modules missing", report.ModulesMissing, c.fact("error") == "modules_missing")
	if c.fact("error") == "unsupported_kernel" {
		c.is("kernel", report.UnsupportedKernel)
	}
}

func checkPerftest(c *capture) {
	failure, _ := ParseTestFailure(c.text)
	c.expect("failure", failure, map[string]TestFailure{
		"allocate_mr": CannotRegister, "completion": EndsDiffer, "tcp_connect": CannotConnect,
		"port_not_active": PortNotActive, "modify_qp_rtr": BadGID,
	}[c.fact("error")])
	samples := ParsePerftest(c.text)
	c.about("rows", float64(len(samples)))
	c.about("sizes", float64(len(samples)))
	last := append([]Sample{{}}, samples...)[len(samples)]
	c.about("bytes", float64(last.Bytes))
	c.about("last_good_bytes", float64(last.Bytes))
	c.about("gbit", last.Gbps)
	if c.fact("unit") == "MB/sec" {
		last.Gbps /= gbpsPerMiBps
	}
	for _, key := range []string{"avg", "last_avg", "avg_8388608"} {
		c.about(key, last.Gbps)
	}
	if c.about("t_typical", last.LatencyUS); c.fact("t_typical") == "" {
		c.about("t_avg", last.LatencyUS)
	}
}
