package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// RDMAUser is a process, or a module of the kernel, that has an RDMA connection.
type RDMAUser struct {
	// PID is 0 for a module.
	PID  int
	Name string
}

// rdmaResource is one row of `rdma -j resource show`. Port is 0 until it is bound to one.
type rdmaResource struct {
	Device string `json:"ifname"`
	Port   int    `json:"port"`
	State  string `json:"state"`
	PID    int    `json:"pid"`
	Name   string `json:"comm"`
}

// stackModules hold queue pairs on every host. rdma_cm holds them for others, whose names are on the connections.
var stackModules = []string{"", "ib_core", "ib_mad", "ib_cm", "ib_ipoib", "mlx4_ib", "mlx5_ib", "rdma_cm"}

// RDMAUsers lists those of the port. It is empty without iproute2's rdma.
func (p *Port) RDMAUsers() []RDMAUser {
	h := p.Host()
	var users []RDMAUser
	for _, resource := range Fact(h, "rdma resources", h.readRDMAResources) {
		user := RDMAUser{resource.PID, text.Clean(strings.Trim(resource.Name, "[]"))}
		onPort := resource.Device == p.Device && (resource.Port == 0 || resource.Port == p.ID.Number)
		ofStack := user.PID == 0 && slices.Contains(stackModules, user.Name)
		if onPort && !ofStack && resource.State != "LISTEN" && !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	return users
}

func (h *Host) readRDMAResources() []rdmaResource {
	if !h.Has("rdma") {
		return nil
	}
	var all []rdmaResource
	for _, kind := range []string{"qp", "cm_id"} {
		all = append(all, parseRDMAResources(h.Query(exec.Run("rdma", "-j", "resource", "show", kind).Within(10*time.Second)).Text)...)
	}
	return all
}

// parseRDMAResources takes each row by itself. A busy host's output has lost its start, and some releases nest the rows.
func parseRDMAResources(output string) []rdmaResource {
	var resources []rdmaResource
	for _, row := range strings.Split(output, "{")[1:] {
		var resource rdmaResource
		if json.NewDecoder(strings.NewReader("{"+row)).Decode(&resource) == nil {
			resources = append(resources, resource)
		}
	}
	return resources
}
