package probe

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// Mode is a port's LINK_TYPE, as mlx4's sysfs files spell it; empty if unknown.
type Mode string

// The port modes.
const (
	ModeIB   Mode = "ib"
	ModeEth  Mode = "eth"
	ModeAuto Mode = "auto"
)

// Name is the mode as the vendor spells it. It is stored too, so it is not translated.
func (m Mode) Name() string {
	return map[Mode]string{ModeIB: InfiniBand.Name(), ModeEth: Ethernet.Name(), ModeAuto: "auto", "": text.T("unknown")}[m]
}

// modeAttribute shows an mlx4 port's mode. It is empty for other cards.
func (p *Port) modeAttribute() string {
	file := path.Join(p.Card.Dir(), "mlx4_port"+strconv.Itoa(p.ID.Number))
	if p.Card.Model.Family != Mlx4 || !p.Card.Flashable() || !p.Host().Exists(file) {
		return ""
	}
	return file
}

// ModeLocked reports an mlx4 port with SR-IOV on. Its driver takes the mode as it starts, and lets nobody change it.
func (p *Port) ModeLocked() bool {
	if p.modeAttribute() == "" {
		return false
	}
	info, _ := p.Host().Info(p.modeAttribute())
	return info.Mode.Perm() == 0o444
}

// ModeFile switches an mlx4 port at once. It is empty for other cards, and where the mode is locked.
func (p *Port) ModeFile() string {
	if p.ModeLocked() {
		return ""
	}
	return p.modeAttribute()
}

// Mode is the setting in force now.
func (p *Port) Mode() Mode {
	if file := p.modeAttribute(); file != "" {
		if mode, _ := ParseModeFile(p.Host().Value(file)); mode != "" {
			return mode
		}
	}
	return map[Layer]Mode{InfiniBand: ModeIB, Ethernet: ModeEth}[p.Layer]
}

// ParseModeFile reads mlx4_portN: "ib", "eth", or "auto (ib)".
func ParseModeFile(text string) (set, sensed Mode) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
	if len(words) == 0 || !slices.Contains([]Mode{ModeIB, ModeEth, ModeAuto}, Mode(words[0])) {
		return "", ""
	}
	return Mode(words[0]), Mode(words[len(words)-1])
}
