package chart

// ManagerState is a subnet manager's, as SMInfo gives it. The values are part of the JSON.
type ManagerState string

// The states. A Silent one's port is marked as having a manager, which did not answer.
const (
	Inactive    ManagerState = "inactive"
	Discovering ManagerState = "discovering"
	Standby     ManagerState = "standby"
	Master      ManagerState = "master"
	Silent      ManagerState = "silent"
)

// Manager is a subnet manager, at the port that it runs on.
type Manager struct {
	Port     *Port
	State    ManagerState
	Priority int
}

// InState lists the subnet's managers of one state.
func (s *Subnet) InState(state ManagerState) []Manager {
	var found []Manager
	for _, manager := range s.Managers {
		if manager.State == state {
			found = append(found, manager)
		}
	}
	return found
}

// Managers lists those of every subnet, each with its masters first.
func (c *Chart) Managers() []Manager {
	var all []Manager
	for _, subnet := range c.Subnets {
		for _, state := range []ManagerState{Master, Standby, Discovering, Inactive, Silent} {
			all = append(all, subnet.InState(state)...)
		}
	}
	return all
}
