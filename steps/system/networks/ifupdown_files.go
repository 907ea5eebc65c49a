package networks

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/stanzas"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

const ownInterfacesPrefix = stanzas.MainFile + ".d/ibwizard-"

// ownInterfacesFile has no dot in its name, since source-directory passes over those.
func ownInterfacesFile(netdev string) string {
	return ownInterfacesPrefix + strings.ReplaceAll(netdev, ".", "-")
}

// A copy such as ibwizard-ib0.bak is a person's.
var ownInterfacesName = regexp.MustCompile(`^` + regexp.QuoteMeta(ownInterfacesPrefix) + `[\w-]+$`)

func isOurs(s stanzas.Stanza) bool { return ownInterfacesName.MatchString(s.Head.File) }

func (m ifupdown) reads(host *probe.Host, file string) bool {
	return slices.ContainsFunc(m.ConfigFiles(host), func(pattern string) bool {
		match, _ := path.Match(pattern, file)
		return match
	})
}

// Files changes a person's own stanza where there is one, and otherwise writes a file of its own.
func (m ifupdown) Files(c Config) ([]configfile.File, error) {
	host, own := c.Port.Host(), ownInterfacesFile(c.Name())
	e := m.newEditor(host, c.Name(), c.Mode != "")
	if _, err := stanzas.Query(host, m.two, c.Name()); isUnreadable(err) {
		return nil, text.Errorf("ifupdown cannot read its files, so no address would last; mend this first: %v", err)
	}
	if line, member := e.config().Membership(c.Name()); member {
		return nil, e.inTheWay(line, text.F("It makes %s part of a bridge or a bond at boot, which is where an address belongs.", c.Name()))
	}
	if line, renamed := e.config().Renaming(c.Name()); renamed {
		return nil, e.inTheWay(line, text.F("It has a stanza of another name set %s up; make the change in that stanza.", c.Name()))
	}
	theirs := slices.DeleteFunc(e.own(), isOurs)
	// An installer's empty stanza is no rival to a file that is there already.
	besidePlaceholder := host.Exists(own) && !slices.ContainsFunc(theirs, func(s stanzas.Stanza) bool { return hasOptions(s) || s.Dynamic() })
	switch {
	case len(theirs) == 0 || besidePlaceholder:
		return m.ownFiles(c, e)
	case e.gives(c):
		return nil, e.err
	}
	if host.Exists(own) {
		e.remove(own)
	}
	if err := e.configure(c); err != nil {
		return nil, err
	}
	return e.files()
}

func (m ifupdown) ownFiles(c Config, e *stanzaEditor) ([]configfile.File, error) {
	own := configfile.File{Path: ownInterfacesFile(c.Name()), Content: m.stanzas(c, e.config())}
	if !m.reads(e.host, own.Path) {
		e.addSourceLine()
	}
	// A P_Key child's file brings its parent up, and the first MTU that ifupdown2 reads is the one that counts.
	for _, option := range e.outcome().MTUs {
		if option.File != own.Path && c.MTU != 0 {
			e.setMTU(option, c.MTU)
		}
	}
	others, err := e.files()
	return append([]configfile.File{own}, others...), err
}

// PlanReading has ifupdown read ibwizard's files again.
func PlanReading(host *probe.Host) (exec.Plan, error) {
	e := ifupdown{two: host.Has("ifreload")}.newEditor(host, "", false)
	e.addSourceLine()
	files, err := e.files()
	if err != nil {
		return nil, err
	}
	return configfile.Plan(host, files...)
}

// startLine is for an interface that may appear late, which ifupdown2 cannot wait for.
func (m ifupdown) startLine(netdev string) string {
	if m.two {
		return "auto " + netdev
	}
	return "allow-hotplug " + netdev
}

// mtuFor names an MTU for ifupdown2 always, since it sets 1500 where none is given.
func (m ifupdown) mtuFor(c Config) int {
	switch {
	case !m.two:
		return c.MTU
	case c.Mode != "":
		return cmp.Or(c.MTU, links.UsualDatagramMTU)
	}
	return cmp.Or(c.MTU, c.Port.Link().MTU)
}

func modeHook(c Config) string {
	return "pre-up echo " + c.Mode + " > " + probe.IPoIBModeFile(c.Name())
}

func (m ifupdown) stanzas(c Config, present stanzas.Config) string {
	parent, name, child := c.Port.Netdev, c.Name(), c.PKey != 0
	exists := "test -e /sys/class/net/" + name + " || "
	return lines(
		when(child, m.startLine(parent)+"\niface "+parent+" inet manual"),
		when(child, mtuLine("\tmtu ", m.parentMTU(c, present))),
		when(child && !m.two, "\tpost-up "+exists+"echo "+c.pkey()+" > /sys/class/net/"+parent+"/create_child"),
		m.startLine(name),
		"iface "+name+" "+c.family()+" static",
		"\taddress "+c.Address.String(),
		when(child && m.two, "\tpre-up "+exists+strings.Join(childCommand(c), " ")),
		when(c.Mode != "" && (!child || !m.two), "\t"+modeHook(c)),
		mtuLine("\t"+m.mtuOption(name, c.Address.Addr().Is6()), m.mtuFor(c)),
	)
}

// mtuOption is what stands before the number. In the original ifupdown, an inet6 stanza's own option never lowers the MTU.
func (m ifupdown) mtuOption(netdev string, ipv6 bool) string {
	if ipv6 && !m.two {
		return mtuHook(netdev)
	}
	return "mtu "
}

func mtuHook(netdev string) string { return "post-up ip link set dev " + netdev + " mtu " }

// parentMTU is 0 where the parent needs none, or has one from another file.
func (m ifupdown) parentMTU(c Config, present stanzas.Config) int {
	elsewhere := slices.ContainsFunc(present.Of(c.Port.Netdev), func(s stanzas.Stanza) bool {
		return s.Head.File != ownInterfacesFile(c.Name()) && len(s.Find("mtu")) > 0
	})
	switch {
	case !m.two || elsewhere:
		return 0
	case c.Port.IPoIBMode() == links.Connected:
		return c.Port.Link().MTU
	}
	return links.UsualDatagramMTU
}
