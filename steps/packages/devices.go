package packages

import (
	"regexp"

	"ibwizard/probe"
	"ibwizard/steps"
)

var devicesClosed = &steps.Kind{
	Code: "verbs-root-only", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
	Symptom: "RDMA programs work for root, and for other users find no device or get `Permission denied`.",
	Cause:   "Only root may open the files under /dev/infiniband. A udev rule decides that.",
	ByHand:  "Give uverbs* and rdma_cm mode 0666, or 0660 and a group that the users are in.",
}

var setsDeviceMode = regexp.MustCompile(`^[^#]*(infiniband|uverbs|rdma_cm).*MODE`)

// probeDevices takes a mode that admits a group for somebody's choice.
func probeDevices(host *probe.Host, result *steps.Result) {
	const groupOrOthers = 0o066
	closed := steps.Where(append(host.Glob("/dev/infiniband/uverbs*"), "/dev/infiniband/rdma_cm"), func(file string) bool {
		info, err := host.Info(file)
		return err == nil && info.Mode.Perm()&groupOrOthers == 0
	})
	if len(closed) == 0 {
		return
	}
	const open = "chmod 666 /dev/infiniband/uverbs* /dev/infiniband/rdma_cm"
	finding := devicesClosed.OnHost(host, "only root can use RDMA on %s", host.Label()).
		Saw("nobody else may open %s", closed[0]).Wanted("mode 0666").Do("On %s, run `%s`.", host.Label(), open)
	for _, line := range host.Grep(setsDeviceMode, "/etc/udev/rules.d/*.rules") {
		finding = finding.Saw("%s", line).Do("On %s, correct the mode in %s, and run `%s`.", host.Label(), line.File, open)
	}
	result.Find(finding)
}
