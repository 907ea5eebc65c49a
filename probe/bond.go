package probe

import (
	"path"
	"strings"

	"ibwizard/exec/text"
)

// Bond is an interface that spreads its traffic over others, or fails over between them.
type Bond struct {
	Name, Mode string
	Members    []BondMember
}

// BondMember is one interface of a Bond. What cannot be read is false.
type BondMember struct {
	Name string
	// Down is the bond's word, or the carrier's where the bond does not watch its members.
	Down bool
	// Apart is true where LACP has left a member with a link out of the group that carries the traffic.
	Apart bool
	// Standby is true for the spare member of an active-backup bond.
	Standby bool
}

// Bond finds the bond that the port's interface is in.
func (p *Port) Bond() (Bond, bool) {
	h := p.Host()
	if p.Netdev == "" {
		return Bond{}, false
	}
	master, err := h.Link(path.Join(netClass, p.Netdev, "master"))
	if err != nil {
		return Bond{}, false
	}
	bond := Bond{Name: text.Clean(path.Base(master))}
	setting := func(name string) string { return h.Value(netClass, bond.Name, "bonding", name) }
	bond.Mode, _, _ = strings.Cut(setting("mode"), " ")
	for name := range strings.FieldsSeq(setting("slaves")) {
		own := func(file string) string { return h.Value(netClass, name, file) }
		member := BondMember{Name: name, Down: own("bonding_slave/mii_status") == "down" || own("operstate") == "down"}
		switch bond.Mode {
		case "802.3ad":
			active, joined := setting("ad_aggregator"), own("bonding_slave/ad_aggregator_id")
			member.Apart = !member.Down && active != "" && joined != "" && joined != "N/A" && joined != active
		case "active-backup":
			member.Standby = own("bonding_slave/state") == "backup"
		}
		bond.Members = append(bond.Members, member)
	}
	return bond, len(bond.Members) > 0
}
