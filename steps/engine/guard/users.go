package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

func nameGuest(guest probe.Guest) string {
	name := guest.ID + guest.Name
	if guest.ID != "" && guest.Name != "" {
		name = text.F("%s (%s)", guest.ID, guest.Name)
	}
	switch {
	case name == "":
		return text.F("the guest behind %s", guest.Link)
	case guest.Container:
		return text.F("container %s", name)
	}
	return text.F("VM %s", name)
}

func nameCephNetwork(network probe.CephNetwork) string {
	if network.Public {
		return text.F("Ceph's public network %s", network.Prefix)
	}
	return text.F("Ceph's cluster network %s", network.Prefix)
}

// protocols has what people call the kernel's users of RDMA, by module.
var protocols = map[string]string{
	"rpcrdma": "NFS", "ib_iser": "iSER", "ib_isert": "iSER", "nvme_rdma": "NVMe", "nvmet_rdma": "NVMe",
	"ib_srp": "SRP", "ib_srpt": "SRP", "cifs": "SMB", "ksmbd": "SMB", "ko2iblnd": "Lustre",
}

func nameRDMAUser(user probe.RDMAUser) string {
	switch protocol, known := protocols[user.Name]; {
	case user.PID != 0:
		return text.F("the RDMA program %s (pid %d)", user.Name, user.PID)
	case known:
		return text.F("%s over RDMA (%s)", protocol, user.Name)
	}
	return text.F("the kernel's RDMA user %s", user.Name)
}

// nameRDMAUsers names those of the ports that a plan cuts.
func nameRDMAUsers(host *probe.Host, plan exec.Plan) []string {
	var names []string
	for _, change := range steps.Where(plan, func(c exec.Change) bool { return c.Host == host.Name() && len(c.Cuts) > 0 }) {
		for _, port := range steps.Where(host.Ports(), func(port *probe.Port) bool { return cutsRDMA(change, port) }) {
			for _, user := range port.RDMAUsers() {
				names = appendNew(names, nameRDMAUser(user))
			}
		}
	}
	return names
}

func cutsRDMA(change exec.Change, port *probe.Port) bool {
	if !slices.Contains(change.Cuts, port.Netdev) {
		return false
	}
	// Every port without an interface has the same empty name, so the ports that the change saves tell them apart.
	if saved := steps.Where(port.Host().Ports(), func(p *probe.Port) bool { return saves(change, p) }); port.Netdev == "" {
		return len(saved) == 0 || slices.Contains(saved, port)
	}
	// On InfiniBand, RDMA does not pass through the interface.
	return port.Layer != probe.InfiniBand || !onlyConfiguresIP(change, port)
}

var ipPrograms = []string{"ip", "ifup", "ifdown", "ifreload", "nmcli", "networkctl", "netplan"}

func onlyConfiguresIP(change exec.Change, port *probe.Port) bool {
	switch op := change.Op.(type) {
	case exec.Netlink, exec.WriteFile, exec.RemoveFile:
		return true
	case exec.SetAttribute:
		return op.Path == probe.IPoIBModeFile(port.Netdev)
	case exec.Command:
		return slices.Contains(ipPrograms, op.Argv[0])
	}
	return false
}

func saves(change exec.Change, port *probe.Port) bool {
	return slices.ContainsFunc(change.Saves, func(value exec.Value) bool { return value.Subject == port.ID.String() })
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
