package recipes

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// lacksVerbs is for libraries. They need an address only for RoCE, and start up over any network.
func lacksVerbs(l link) []Obstacle {
	obstacles := l.lacksRDMA()
	if l.near.port.Layer == probe.Ethernet {
		obstacles = append(obstacles, l.lacksAddresses()...)
	}
	for _, e := range l.ends() {
		host, family := e.port.Host(), e.port.Card.Model.Family
		if has, known := host.HasProvider(family); known && !has {
			obstacles = append(obstacles, Obstacle{
				text.F("On %s, libibverbs has no driver for %s.", host.Label(), family),
				text.F("`sudo %s` installs it.", l.command("run", "packages")),
			})
		}
	}
	return obstacles
}

// devices names an end as UCX and NCCL take it. A port with twins has its full speed only through all of them.
func (e end) devices() string {
	if e.port == nil {
		return `"$FAR_DEVICE"`
	}
	var names []string
	for _, port := range append([]*probe.Port{e.port}, e.port.Twins()...) {
		if port.Device != "" && (port.Layer == probe.InfiniBand || len(port.Addresses()) > 0) {
			names = append(names, fmt.Sprintf("%s:%d", port.Device, port.ID.Number))
		}
	}
	return exec.Quote(strings.Join(names, ","))
}

// partition is 0 unless the address is in another than the default one.
func (e end) partition() uint16 {
	if e.port == nil || !e.address.IsValid() {
		return 0
	}
	network, _ := e.port.Host().Network()
	for _, ipoib := range e.port.IPoIBs() {
		// A child is built on the port's own interface, so that one counts only if it has the address itself.
		holds := ipoib.Name == e.holder.Name || (ipoib.Name != e.port.Netdev && slices.Contains(network.Above(ipoib.Name), e.holder.Name))
		if holds && ipoib.Key != probe.DefaultPartition {
			return ipoib.Key
		}
	}
	return 0
}

// addressed reports that the ends can reach each other by IP over the link, as far as is known.
func (l link) addressed() bool { return len(l.lacksAddresses()) == 0 }

// mpirun starts $PROGRAM on each host with that host's own settings, since device names differ.
// Open MPI is mostly built without IPv6, so all but IPv4 goes by the hosts' names.
func (s *script) mpirun(settings func(end) []string, options ...string) {
	l := s.link
	near, far := exec.Quote(l.near.port.Host().Hostname()), `"$FAR_HOST"`
	byAddress := l.addressed() && !l.ipv6()
	switch {
	case byAddress && l.far.port != nil:
		near, far = s.words["near"], s.words["far"]
	case byAddress:
		near = s.words["near"]
	case l.far.port != nil:
		far = exec.Quote(l.far.port.Host().Hostname())
	}
	s.body = append(s.body,
		strings.Join(slices.Concat([]string{"mpirun", "--allow-run-as-root"}, options, []string{`\`}), " "),
		fmt.Sprintf(`  -np 1 -H %s env %s $PROGRAM : \`, near, strings.Join(settings(l.near), " ")),
		fmt.Sprintf(`  -np 1 -H %s env %s $PROGRAM`, far, strings.Join(settings(l.far), " ")))
}

func (s *script) needFarRank() {
	s.needFar("FAR_HOST", text.T("Set FAR_HOST to the name or address of the far host."))
	s.needFar("FAR_DEVICE", text.T("Set FAR_DEVICE to the RDMA device and port of the far host, such as mlx5_0:1."))
}

func mpirunNote() string {
	return text.T("mpirun needs ssh to the far host without a password, and the same Open MPI and program on both.")
}
