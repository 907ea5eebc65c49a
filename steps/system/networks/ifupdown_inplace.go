package networks

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/stanzas"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

// gives reports that a boot would do all that is wanted.
func (e *stanzaEditor) gives(c Config) bool {
	outcome := e.outcome()
	return e.started() && outcome.Failure == stanzas.NoFailure && slices.Contains(outcome.Prefixes(), c.Address) &&
		e.hasMode(c) && (c.MTU == 0 || outcome.MTU == c.MTU)
}

// started goes by the aliases where the interface has no stanza under its own name.
func (e *stanzaEditor) started() bool {
	config := e.config()
	if _, named := e.namedStanza(); named {
		return config.Started(e.ifup.Netdev)
	}
	return slices.ContainsFunc(e.own(), func(alias stanzas.Stanza) bool { return config.Started(alias.Name) })
}

func (e *stanzaEditor) namedStanza() (stanzas.Stanza, bool) {
	named := steps.First(e.own(), func(s stanzas.Stanza) bool { return s.Name == e.ifup.Netdev })
	return named, named.Name != ""
}

func (e *stanzaEditor) hasMode(c Config) bool {
	mode := e.outcome().Mode
	return c.Mode == "" || mode == c.Mode || (mode == "" && (c.Mode == links.Connected) == startsConnected(e.host))
}

// configure changes a person's stanzas as little as gives the configuration, or names the line that prevents it.
func (e *stanzaEditor) configure(c Config) error {
	dormant := !e.started()
	if err := e.checkStanzas(c, dormant); err != nil {
		return err
	}
	e.putAddress(c)
	e.putMode(c)
	e.putMTU(c, dormant)
	if named, found := e.namedStanza(); found && !e.started() {
		e.insertAfter(named.Head.File, named.Head.Number-1, e.startLine(c.Name()))
	}
	if e.err != nil {
		return e.err
	}
	if outcome := e.outcome(); !e.gives(c) {
		line := cmp.Or(outcome.FailsAt.Line, e.own()[0].Head)
		return e.inTheWay(line, text.F("With it, a boot would not set %s up as asked; make the change there yourself.", c.Name()))
	}
	return nil
}

func (e *stanzaEditor) checkStanzas(c Config, dormant bool) error {
	for _, s := range e.own() {
		if s.Dynamic() && (s.Family == c.family() || (e.two && s.Method == "dhcp")) {
			return e.inTheWay(s.Head, text.F("It has %s ask for its address; change `%s` to `manual` there, and try again.", c.Name(), s.Method))
		}
		if gateways := s.Find("gateway"); dormant && len(gateways) > 0 {
			return e.inTheWay(gateways[0].Line, text.T("No boot runs that stanza today, and starting it would change the default route."))
		}
	}
	for _, heir := range e.config().Stanzas {
		if heir.Template == c.Name() && heir.Interface() != c.Name() {
			return e.inTheWay(heir.Head, text.F("It takes over whatever %s is given; write its settings out, and try again.", c.Name()))
		}
	}
	for _, address := range e.outcome().Addresses {
		if dormant && address.Addr() != c.Address.Addr() && !e.wrote(address) {
			return e.inTheWay(address.Option.Line,
				text.T("No boot runs that stanza today, and starting it would give that address too; ask for it, or take the line out."))
		}
	}
	return nil
}

// wrote is false for an address that the journal does not show.
func (e *stanzaEditor) wrote(address stanzas.Address) bool {
	written, _ := configfile.LastWritten(e.host, address.Option.File)
	return slices.Contains(written.Addresses(), address.Addr())
}

// putAddress replaces an address that ibwizard gave, and keeps a person's own beside the new one.
func (e *stanzaEditor) putAddress(c Config) {
	addresses := e.outcome().Addresses
	i := slices.IndexFunc(addresses, func(a stanzas.Address) bool { return a.Addr() == c.Address.Addr() })
	if i < 0 {
		i = slices.IndexFunc(addresses, func(a stanzas.Address) bool { return e.wrote(a) && a.Addr().Is4() == c.Address.Addr().Is4() })
	}
	if i >= 0 {
		e.replaceAddress(addresses[i], c.Address)
		return
	}
	own, option := e.own(), "address "+c.Address.String()
	i = slices.IndexFunc(own, func(s stanzas.Stanza) bool { return s.Name == c.Name() && cmp.Or(s.Family, "inet") == c.family() })
	switch {
	case i >= 0 && len(own[i].Find("address")) == 0:
		e.setMethod(own[i], "static")
		e.addOption(own[i], option)
	case i >= 0 && e.two && e.host.Exists("/etc/pve"): // its web page keeps one address line of a stanza
		e.addOption(own[i], "post-up ip address replace "+c.Address.String()+" dev "+c.Name())
	case i >= 0 && e.two:
		e.addOption(own[i], option)
	default:
		last := own[len(own)-1]
		e.insertAfter(last.Head.File, last.End, "iface "+c.Name()+" "+c.family()+" static", "\t"+option)
	}
}

func (e *stanzaEditor) replaceAddress(old stanzas.Address, address netip.Prefix) {
	if old.Prefix == address {
		return
	}
	e.rewrite(old.Option, regexp.MustCompile(`(?i)`+regexp.QuoteMeta(old.Addr().String())+`\b(/\d+)?`), address.String())
	// These two would contradict the new length.
	for _, s := range e.own() {
		if addresses := s.Find("address"); len(addresses) == 1 && place(addresses[0].Line) == place(old.Option.Line) {
			for _, option := range slices.Backward(s.Find("netmask", "broadcast")) {
				e.delete(option)
			}
		}
	}
}

func (e *stanzaEditor) putMode(c Config) {
	if e.hasMode(c) {
		return
	}
	hooks := e.outcome().Modes
	for _, hook := range hooks {
		e.rewrite(hook, modeWord, c.Mode)
	}
	if len(hooks) == 0 {
		e.addOption(e.own()[0], modeHook(c))
	}
}

func (e *stanzaEditor) putMTU(c Config, dormant bool) {
	outcome, mtu := e.outcome(), c.MTU
	switch {
	case mtu != 0:
	case outcome.Failure == stanzas.MTUTooLarge:
		mtu = links.UsualDatagramMTU
	case len(outcome.MTUs) == 0 && (dormant || c.Port.Link().MTU != stanzas.DefaultMTU):
		mtu = e.mtuFor(c)
	}
	if mtu == 0 || (outcome.MTU == mtu && outcome.Failure == stanzas.NoFailure) {
		return
	}
	for _, option := range outcome.MTUs {
		e.setMTU(option, mtu)
	}
	own := e.own()
	last := own[len(own)-1]
	modeComesLate := slices.ContainsFunc(outcome.Modes, func(hook stanzas.Option) bool { return hook.Key != "pre-up" })
	switch {
	case e.outcome().MTU == mtu:
	case modeComesLate:
		e.addOption(last, mtuLine(mtuHook(c.Name()), mtu))
	case len(e.outcome().MTUs) == 0:
		e.addOption(last, mtuLine(e.mtuOption(c.Name(), last.ForIPv6()), mtu))
	}
}

// Forget takes ibwizard's lines out of a person's stanza for an interface that is gone.
func (m ifupdown) Forget(host *probe.Host, netdev string) ([]configfile.File, error) {
	e := m.newEditor(host, netdev, false)
	if !slices.ContainsFunc(e.outcome().Addresses, e.wrote) {
		return nil, e.err
	}
	for _, s := range slices.Backward(slices.DeleteFunc(e.own(), isOurs)) {
		written, _ := configfile.LastWritten(host, s.Head.File)
		ours := func(line probe.Line) bool {
			return slices.ContainsFunc(stanzas.Lines("", written.Text), func(own probe.Line) bool { return own.Text == line.Text })
		}
		for _, option := range slices.Backward(s.Options) {
			if ours(option.Line) {
				e.delete(option)
			}
		}
		if !slices.ContainsFunc(s.Find("address"), func(o stanzas.Option) bool { return !ours(o.Line) }) {
			e.setMethod(s, "manual")
		}
		if start, started := e.config().Starts[netdev]; started && start.Number == s.Head.Number-1 && ours(start) {
			e.delete(stanzas.Option{Line: start, End: start.Number})
		}
	}
	return e.files()
}
