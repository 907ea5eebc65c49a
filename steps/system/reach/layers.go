package reach

import (
	"fmt"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// blameLayers looks at the interfaces between a path's addresses and its ports.
func blameLayers(path Path) (steps.Finding, bool) {
	for _, end := range []End{path.Near, path.Far} {
		if master := end.takenOverBy(); master != nil {
			return strandedAddress(end, master), true
		}
	}
	if path.Far.Port == nil || path.Near.segment() == path.Far.segment() {
		return steps.Finding{}, false
	}
	near, far := path.Near, path.Far
	return SegmentsDiffer.OnPort(near.Port, "%s and %s are in one subnet, but in different VLANs or partitions", near.Address, far.Address).
		Saw("%s", near.describeSegment()).Saw("%s", far.describeSegment()).Wanted("the same at both ends").
		Do("Move %s on %s, or %s on %s, to an interface like the other's.",
			far.Address, far.Port.Host().Label(), near.Address, near.Port.Host().Label()), true
}

// takenOverBy finds the bridge or bond that receives in place of the end's interface. A VRF leaves its members their addresses.
func (e End) takenOverBy() *exec.Link {
	if e.Port == nil || e.Address.IsLinkLocalUnicast() {
		return nil
	}
	network, _ := e.Port.Host().Network()
	master := network.Link(e.Link.Master)
	if master == nil || !slices.Contains([]string{"bridge", "bond", "team", "openvswitch"}, master.Kind) {
		return nil
	}
	return master
}

func strandedAddress(end End, master *exec.Link) steps.Finding {
	host := end.Port.Host()
	finding := AddressOnMember.OnPort(end.Port, "%s is on %s, which %s on %s has taken over", end.Address, end.Link.Name, master.Name, host.Label()).
		Wanted("the address on the bridge or bond, and none on its members")
	if master.Kind == "openvswitch" {
		return finding // its master is the datapath, which takes no address
	}
	for _, prefix := range end.Link.Prefixes() {
		if prefix.Addr() == end.Address {
			return finding.Do("On %s, run `%s` and `%s`, and make the same change in its network configuration.", host.Label(),
				exec.Quote("ip", "address", "del", prefix.String(), "dev", end.Link.Name),
				exec.Quote("ip", "address", "add", prefix.String(), "dev", master.Name))
		}
	}
	return finding
}

// segment is a VLAN or a partition. Its zero value is untagged, or the default partition.
type segment struct {
	vlan int
	pkey uint16
}

// segment goes by the interfaces that lie between the end's address and its port.
func (e End) segment() (s segment) {
	const defaultKey = 0x7fff
	network, _ := e.Port.Host().Network()
	for _, name := range network.Above(e.Port.Netdev) {
		link := network.Link(name)
		if link == nil || !slices.Contains(network.Above(name), e.Link.Name) {
			continue
		}
		s.vlan = max(s.vlan, link.VLAN)
		if key := link.PKey & defaultKey; key != defaultKey {
			s.pkey = max(s.pkey, key)
		}
	}
	return s
}

func (e End) describeSegment() string {
	host := e.Port.Host().Label()
	switch s := e.segment(); {
	case s.vlan != 0:
		return text.F("%s on %s is in VLAN %s", e.Link.Name, host, fmt.Sprint(s.vlan))
	case s.pkey != 0:
		return text.F("%s on %s is in partition 0x%04x", e.Link.Name, host, s.pkey)
	}
	return text.F("%s on %s is in no VLAN and no partition of its own", e.Link.Name, host)
}
