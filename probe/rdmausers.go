package probe

import (
	"slices"

	"ibwizard/exec/text"
)

// RDMAUser is a process, or a module of the kernel, that has an RDMA connection.
type RDMAUser struct {
	// PID is 0 for a module.
	PID  int
	Name string
}

// stackModules hold queue pairs on every host. rdma_cm holds them for others, whose names are on the connections.
var stackModules = []string{"", "ib_core", "ib_mad", "ib_cm", "ib_ipoib", "mlx4_ib", "mlx5_ib", "rdma_cm"}

// RDMAUsers lists those of the port.
func (p *Port) RDMAUsers() []RDMAUser {
	resources, _ := p.Host().RDMAResources() // a kernel that does not tell has none to name
	var users []RDMAUser
	for _, resource := range resources {
		user := RDMAUser{resource.PID, text.Clean(resource.Name)}
		onPort := resource.Device == p.Device && (resource.Port == 0 || resource.Port == p.ID.Number)
		ofStack := user.PID == 0 && slices.Contains(stackModules, user.Name)
		if onPort && !ofStack && !resource.Listening && !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	return users
}
