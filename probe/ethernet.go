package probe

import (
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// SpeedSetting is what an Ethernet port has been told, whatever its link does. The zero value negotiates every speed.
type SpeedSetting struct {
	// Forced is true for a port that is held to one speed. Mbps is that speed; 0 if the driver does not say.
	Forced bool
	Mbps   int
	// Negotiable lists the speeds that it offers to a far end. It is empty with negotiation off, or if not known.
	Negotiable []int
}

// SpeedSetting is the zero value where it cannot be read.
func (p *Port) SpeedSetting() SpeedSetting {
	if p.Layer != Ethernet || p.Netdev == "" {
		return SpeedSetting{}
	}
	speeds, _ := p.Host().Speeds(p.Netdev)
	switch offersOne := len(speeds.Offered) == 1; {
	// mlx4 reports whether negotiation has completed, not whether it is on. To force a speed, it offers no other.
	case p.Card.Model.Family == Mlx4 && offersOne && len(speeds.Supported) > 1:
		return SpeedSetting{Forced: true, Mbps: speeds.Offered[0], Negotiable: speeds.Offered}
	case !speeds.Forced || (p.Card.Model.Family == Mlx4 && len(speeds.Offered) > 0):
		return SpeedSetting{Negotiable: speeds.Offered}
	case offersOne:
		return SpeedSetting{Forced: true, Mbps: speeds.Offered[0]}
	}
	return SpeedSetting{Forced: true, Mbps: speeds.Speed}
}

// FEC reads an Ethernet port's forward error correction. A ConnectX-3 has no such setting.
func (p *Port) FEC() (exec.FEC, bool) {
	if !p.hasEthernetDetails() {
		return exec.FEC{}, false
	}
	fec, err := p.Host().FEC(p.Netdev)
	return fec, err == nil
}

func (p *Port) hasEthernetDetails() bool {
	return p.Layer == Ethernet && p.Netdev != "" && p.Card.Model.Family == Mlx5
}

// LinkFault is the driver's own reason for a dead Ethernet link.
type LinkFault exec.LinkFault

// LinkFault needs neither root nor a tool, only an interface that is up.
func (p *Port) LinkFault() (LinkFault, bool) {
	if !p.hasEthernetDetails() || p.Linked() {
		return LinkFault{}, false
	}
	fault, err := p.Host().LinkFault(p.Netdev)
	return LinkFault(fault), err == nil
}

// BlamesFEC reports the reasons that name error correction.
func (f LinkFault) BlamesFEC() bool {
	if f.State == unix.ETHTOOL_LINK_EXT_STATE_AUTONEG {
		return f.Substate == unix.ETHTOOL_LINK_EXT_SUBSTATE_AN_FEC_MISMATCH_DURING_OVERRIDE
	}
	return f.State == unix.ETHTOOL_LINK_EXT_STATE_LINK_LOGICAL_MISMATCH &&
		(f.Substate == unix.ETHTOOL_LINK_EXT_SUBSTATE_LLM_FC_FEC_IS_NOT_LOCKED ||
			f.Substate == unix.ETHTOOL_LINK_EXT_SUBSTATE_LLM_RS_FEC_IS_NOT_LOCKED)
}

func (f LinkFault) String() string {
	if f.BlamesFEC() {
		return text.T("the two ends do not agree on FEC")
	}
	switch f.State {
	case unix.ETHTOOL_LINK_EXT_STATE_AUTONEG:
		return f.negotiation()
	case unix.ETHTOOL_LINK_EXT_STATE_LINK_TRAINING_FAILURE:
		if f.Substate == unix.ETHTOOL_LINK_EXT_SUBSTATE_LT_REMOTE_FAULT {
			return text.T("the far end reports a fault")
		}
		return text.T("link training failed")
	case unix.ETHTOOL_LINK_EXT_STATE_LINK_LOGICAL_MISMATCH:
		return text.T("a signal arrives, and cannot be decoded")
	case unix.ETHTOOL_LINK_EXT_STATE_BAD_SIGNAL_INTEGRITY:
		if f.Substate == unix.ETHTOOL_LINK_EXT_SUBSTATE_BSI_UNSUPPORTED_RATE {
			return text.T("the rate is not supported")
		}
		return text.T("the signal is too poor")
	case unix.ETHTOOL_LINK_EXT_STATE_NO_CABLE:
		return text.T("no cable")
	case unix.ETHTOOL_LINK_EXT_STATE_CABLE_ISSUE:
		return text.T("the cable is not supported, or is faulty")
	case unix.ETHTOOL_LINK_EXT_STATE_EEPROM_ISSUE:
		return text.T("the cable's EEPROM cannot be read")
	case unix.ETHTOOL_LINK_EXT_STATE_CALIBRATION_FAILURE:
		return text.T("calibration failed")
	case unix.ETHTOOL_LINK_EXT_STATE_POWER_BUDGET_EXCEEDED:
		return text.T("the module needs more power than the card can give")
	case unix.ETHTOOL_LINK_EXT_STATE_OVERHEAT:
		return text.T("the module is overheated")
	}
	return text.F("extended link state %d, substate %d", f.State, f.Substate)
}

func (f LinkFault) negotiation() string {
	switch f.Substate {
	case unix.ETHTOOL_LINK_EXT_SUBSTATE_AN_NO_PARTNER_DETECTED:
		return text.T("no far end answers the negotiation")
	case unix.ETHTOOL_LINK_EXT_SUBSTATE_AN_NO_PARTNER_DETECTED_FORCE_MODE:
		return text.T("no far end is seen at the forced speed")
	case unix.ETHTOOL_LINK_EXT_SUBSTATE_AN_NO_HCD:
		return text.T("the two ends have no speed in common")
	}
	return text.T("negotiation failed")
}
