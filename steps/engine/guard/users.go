package guard

import (
	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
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

// namePortUsers names what uses a port without passing through its interface.
func namePortUsers(host *probe.Host, plan exec.Plan) []string {
	var names []string
	for _, port := range host.Ports() {
		losesLink := takesLink(plan, port)
		if losesLink {
			for _, guest := range port.VirtualFunctionGuests() {
				names = append(names, nameGuest(guest))
			}
		}
		// RDMA over Ethernet needs the interface too.
		if losesLink || (port.Layer != probe.InfiniBand && len(changesThatCut(plan, port)) > 0) {
			for _, user := range port.RDMAUsers() {
				names = append(names, nameRDMAUser(user))
			}
		}
	}
	return names
}
