package probe

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe/fabric"
)

// CableKind says how a cable carries its signal. Its values are part of the JSON.
type CableKind string

// The kinds of cable. An active cable is one of which it is not known whether it is copper or optical.
const (
	PassiveCopper CableKind = "passive-copper"
	ActiveCopper  CableKind = "active-copper"
	ActiveOptical CableKind = "active-optical"
	ActiveCable   CableKind = "active"
	Transceiver   CableKind = "transceiver"
)

// Name is the kind in a sentence.
func (k CableKind) Name() string {
	return map[CableKind]string{
		PassiveCopper: text.T("passive copper"), ActiveCopper: text.T("active copper"), ActiveOptical: text.T("active optical"),
		ActiveCable: text.T("active cable"), Transceiver: text.T("transceiver"),
	}[k]
}

// Cable is what the cable or module in a cage says of itself. What it does not say is zero.
type Cable struct {
	Maker, Part string
	Kind        CableKind
	Metres      float64
	// InfiniBand names the fastest speed that it is rated for, such as FDR.
	InfiniBand   string
	EthernetGbps int
	// Celsius is the module's own temperature. Passive copper has no sensor.
	Celsius float64
}

// Rating is the cable's speed in one protocol, as it is printed on cables; empty if it names none.
func (c Cable) Rating(layer Layer) string {
	if layer == Ethernet && c.EthernetGbps > 0 {
		return Rate{Gbps: float64(c.EthernetGbps)}.String()
	}
	if layer == InfiniBand {
		return c.InfiniBand
	}
	return ""
}

// RatedBelow is false where the cable names no InfiniBand speed.
func (c Cable) RatedBelow(rate Rate) bool {
	return RateOf(c.InfiniBand, 1).Below(RateOf(rate.Name, 1))
}

// Describe lists what is known, with the rating for a protocol.
func (c Cable) Describe(layer Layer) string {
	var parts []string
	add := func(known bool, part string) {
		if known {
			parts = append(parts, part)
		}
	}
	add(c.Maker+c.Part != "", strings.TrimSpace(c.Maker+" "+c.Part))
	add(c.Metres > 0, text.F("%g m", c.Metres))
	add(c.Kind != "", c.Kind.Name())
	add(c.Rating(layer) != "", text.F("rated %s", c.Rating(layer)))
	add(c.Celsius != 0, text.F("at %.0f C", c.Celsius))
	return text.Series(parts)
}

// ErrNoCable means that the card sees nothing in the port's cage.
var ErrNoCable = fabric.ErrNoCable

// Cable reads the port's cable, which takes root. Drivers log each try at an empty cage, so do not ask about idle ports.
func (p *Port) Cable() (Cable, error) {
	type reading struct {
		cable Cable
		err   error
	}
	read := Fact(p.Host(), "cable:"+p.ID.String(), func() reading {
		cable, err := p.readCable()
		if err == nil && cable == (Cable{}) {
			err = exec.ErrUnknown
		}
		return reading{cable, err}
	})
	return read.cable, read.err
}

// CageIsEmpty is true only where the card says so.
func (p *Port) CageIsEmpty() bool {
	if p.Linked() {
		return false
	}
	_, err := p.Cable()
	return errors.Is(err, ErrNoCable)
}

func (p *Port) readCable() (Cable, error) {
	if fault, given := p.LinkFault(); given && fault.State == unix.ETHTOOL_LINK_EXT_STATE_NO_CABLE {
		return Cable{}, ErrNoCable
	}
	var ownErr error
	if p.Layer == Ethernet && p.Netdev != "" {
		var cable Cable
		cable, ownErr = ParseEEPROM(func(offset, length int) ([]byte, error) {
			return p.Host().ModuleBytes(p.Netdev, offset, length)
		})
		if ownErr == nil {
			return cable, nil
		}
	}
	switch diagnosis, _ := p.Diagnosis(); {
	case diagnosis.Opcode == OpcodeNoCable:
		return Cable{}, ErrNoCable
	case diagnosis.Cable.Maker+diagnosis.Cable.Part != "":
		return diagnosis.Cable, nil
	case p.Layer == InfiniBand:
		return ParseEEPROM(p.onFabric().CableBytes)
	}
	return Cable{}, cmp.Or(ownErr, exec.ErrUnknown)
}
