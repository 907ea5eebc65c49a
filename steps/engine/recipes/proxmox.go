package recipes

import (
	"fmt"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

func proxmox() topic {
	return topic{
		name: "proxmox", title: text.T("Migration and Ceph, over TCP"), unfit: notProxmox, unready: lacksOneSubnet, write: writeProxmox,
	}
}

func notProxmox(host *probe.Host) []Obstacle {
	if host.OS().Proxmox {
		return nil
	}
	return []Obstacle{{text.F("Proxmox VE does not run on %s.", host.Label()), text.T("Run this on two nodes of a Proxmox cluster.")}}
}

// lacksOneSubnet accepts no route, since Proxmox finds each node's address by the subnet.
func lacksOneSubnet(l link) []Obstacle {
	if obstacles := l.lacksAddresses(); len(obstacles) > 0 || l.far.port == nil || l.sharesSubnet() {
		return obstacles
	}
	return l.apart()
}

func writeProxmox(l link) ([]string, []Part) {
	const ipv4Headers, ipv6Headers = 28, 48
	subnet, payload := l.near.address.Masked(), l.mtu()-ipv4Headers
	if l.ipv6() {
		payload = l.mtu() - ipv6Headers
	}
	notes := []string{
		text.T("Migration and Ceph use TCP over this link, not RDMA. They gain its speed, but expect less than an RDMA test measures."),
		text.F("The settings hold for the whole cluster, and last. Every node needs exactly one address in %s.", subnet),
	}
	w := words{"subnet": subnet.String(), "payload": fmt.Sprint(payload), "holder": exec.Quote(l.near.holder.Name)}

	far := l.script(true, text.T("check that full-sized packets pass"), w)
	far.run(`ping -c 3 -M do -s {payload} {near}`)

	s := l.script(false, text.T("move the traffic to the link"), w)
	s.choose("CEPH=no",
		text.T("CEPH=yes also starts a new Ceph on this network, after `pveceph install`."),
		text.T("A Ceph that exists is left alone: moving it means making its monitors anew."))
	s.needFarAddress()
	s.run(`ping -c 3 -M do -s {payload} {far}`)
	s.explain(text.T("This prints the setting that is replaced, if there is one."))
	s.run(`
grep -s '^migration:' /etc/pve/datacenter.cfg || true
pvesh set /cluster/options --migration type=secure,network={subnet}
if [ "$CEPH" = yes ] && [ ! -e /etc/pve/ceph.conf ]; then pveceph init --network {subnet}; fi`)
	s.explain(text.T("There is no RDMA to prove. This shows the settings, and that the way to the far host is this link."))
	s.run(`
grep -sE '^migration:|(public|cluster)_network' /etc/pve/datacenter.cfg /etc/pve/ceph.conf || true
ip route get {far} | grep -Fw -e {holder}`)
	s.takeBack(text.T("To migrate over the cluster's own network again:"), `pvesh set /cluster/options --delete migration`)
	return notes, []Part{far.part(), s.part()}
}
