package ip

import (
	"fmt"
	"net/netip"
	"strings"

	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
)

var (
	optionAddress = steps.Declare(steps.Option{
		Name: "address", Argument: "[PORT=]ADDRESS", PerPort: true, Values: []string{automatic},
		Help: "an address such as 10.77.1.1/24, or auto; the peer's end gets the next one",
	}, parseWish)
	optionMode = steps.Declare(steps.Option{
		Name: "ipoib-mode", Argument: "[PORT=]MODE", PerPort: true, Values: []string{system.Datagram, system.Connected},
		Help: "IPoIB mode: datagram or connected",
	}, steps.OneOf(map[string][]string{system.Datagram: {"ud"}, system.Connected: {"cm", "rc"}}))
	optionMTU = steps.Declare(steps.Option{
		Name: "mtu", Argument: "[PORT=]MTU", PerPort: true, Help: "the interface's MTU",
	}, steps.Number(576, connectedMTU))
	optionPKey = steps.Declare(steps.Option{
		Name: "pkey", Argument: "[PORT=]PKEY", PerPort: true,
		Help: "put the address on a child interface in this partition, such as 0x8002",
	}, parsePKey)
	optionManager = steps.Declare(steps.Option{
		Name: "network-manager", Argument: "NAME", Values: managerNames(),
		Help: "keep the address through this manager (default: the one that owns the interface)",
	}, parseManager)
)

const automatic = "auto"

// wish is the address that was asked for: a given one, or any that fits. The zero value is none.
type wish struct {
	prefix netip.Prefix
	any    bool
}

func (w wish) given() bool { return w != wish{} }

func (w wish) String() string {
	if w.any {
		return automatic
	}
	return w.prefix.String()
}

func parseWish(typed string) (wish, error) {
	if strings.EqualFold(typed, automatic) {
		return wish{any: true}, nil
	}
	prefix, err := parseAddress(typed)
	return wish{prefix: prefix}, err
}

// pkey has its top bit set.
type pkey uint16

func (k pkey) String() string { return fmt.Sprintf("0x%04x", uint16(k)) }

// namedManager prints as its flag spells it.
type namedManager struct{ networks.Manager }

func (m namedManager) String() string { return m.Name() }

func managerNames() []string {
	var names []string
	for _, manager := range networks.Managers {
		names = append(names, manager.Name())
	}
	return names
}

func parseManager(typed string) (namedManager, error) {
	spellings := map[string][]string{}
	for _, name := range managerNames() {
		spellings[name] = nil
	}
	spellings["networkmanager"], spellings["networkd"] = []string{"nm", "network-manager"}, []string{"systemd-networkd"}
	name, err := steps.OneOf(spellings)(typed)
	return namedManager{networks.ManagerNamed(name)}, err
}
