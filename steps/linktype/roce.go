package linktype

import (
	"fmt"
	"path"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

func parseRoCE(typed string) (int, error) {
	version, err := steps.OneOf(map[string][]string{"1": {"v1", "rocev1", "roce v1"}, "2": {"v2", "rocev2", "roce v2"}})(typed)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(version)
}

func setRoCE(port *probe.Port, version int) exec.Plan {
	var plan exec.Plan
	if !port.Host().Exists(port.RoCEModeFile()) {
		plan = append(exec.Do(text.T("load rdma_cm"), "modprobe", "rdma_cm"),
			exec.Do(text.F("open the settings of %s", port.Device), "mkdir", "-p", path.Join(probe.RoCEConfig, port.Device))...)
	}
	return append(plan, exec.Change{
		Title: text.F("make RoCE v%d the default on %s", version, port.Label()),
		Op:    exec.SetAttribute{Path: port.RoCEModeFile(), Value: probe.RoCEModes[version]},
		Saves: []exec.Value{{Subject: port.ID.String(), Key: keyRoCE, Old: strconv.Itoa(port.DefaultRoCE()), New: strconv.Itoa(version)}},
	})
}

func planRoCE(port *probe.Port, version int) (exec.Plan, error) {
	if version == 0 || port.Device == "" {
		return nil, nil
	}
	if newest := port.NewestRoCE(); newest != 0 && version > newest {
		return nil, steps.Refuse("roce-unsupported", "the %s at %s has only RoCE v%d", port.Card.Model.Name, port.Label(), newest)
	}
	// The device's name depends on udev's rules, so the task looks it up, once they have run.
	devices := port.Function().Dir() + "/infiniband"
	files, err := services.BootTask{
		What: keyRoCE, Subject: port.ID.String(), Card: port.Card, WaitFor: devices + "/*",
		Script: fmt.Sprintf(`udevadm settle || true; modprobe rdma_cm; cd %s; d=`+"`ls %s`"+`; mkdir -p $d; echo "%s" > $d/ports/%d/default_roce_mode`,
			probe.RoCEConfig, devices, probe.RoCEModes[version], port.ID.Number),
	}.Plan()
	if port.Host().Value(port.RoCEModeFile()) == probe.RoCEModes[version] {
		return files, err
	}
	return append(setRoCE(port, version), files...), err
}

func judgeRoCE(env steps.Env, port, other *probe.Port) []steps.Finding {
	if port.Layer != probe.Ethernet || other == nil || other.ID.Host == port.ID.Host || optionRoCE.For(env, port) != 0 {
		return nil
	}
	here, there := port.DefaultRoCE(), other.DefaultRoCE()
	if here == there || here == 0 || there == 0 {
		return nil
	}
	return []steps.Finding{roceMismatch.OnPort(port, "%s defaults to RoCE v%d, and %s to v%d", port.Label(), here, other.Label(), there)}
}

func judgeGIDs(port *probe.Port) []steps.Finding {
	if port.Layer != probe.Ethernet || port.State != probe.Active || !port.LacksGIDs() || standsBy(port) {
		return nil
	}
	return []steps.Finding{gidsMissing.OnPort(port, "the GID table of %s is empty, so RoCE has no address to use", port.Label()).
		Saw("every GID of port %d of %s is zero", port.ID.Number, port.Device).Wanted("one for the port, and one for each IP address")}
}
