package networks

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

const (
	networkdService = "systemd-networkd.service"
	// The first file that matches an interface wins, so these sort early. Of its drop-ins, the last one wins.
	networkdPrefix = networkdDir + "/05-ibwizard-"
	addressDropIn  = "90-ibwizard.conf"
)

type networkd struct{}

func (networkd) Name() string { return "networkd" }

func (networkd) Present(host *probe.Host) bool {
	return services.UnitActive(host, networkdService)
}

var networkFileLine = regexp.MustCompile(`^NETWORK_FILE=`)

// networkFile is the file by which networkd manages an interface; empty if it does not.
func networkFile(host *probe.Host, link *exec.Link) string {
	for _, line := range host.Grep(networkFileLine, "/run/systemd/netif/links/"+strconv.Itoa(link.Index)) {
		return strings.TrimPrefix(line.Text, "NETWORK_FILE=")
	}
	return ""
}

func (networkd) Claims(host *probe.Host, link *exec.Link) bool {
	if networkFile(host, link) != "" {
		return true
	}
	unit, _ := unitOf(device{host, link}) // networkd may not have read the file yet
	return unit != nil && !unit.isDefault()
}

func (networkd) ConfigFiles(*probe.Host) []string {
	return []string{"/etc/systemd/network/*.network", "/etc/systemd/network/*.network.d/*.conf"}
}

func (networkd) ChildName(parent string, pkey uint16) string {
	return links.KernelChildName(parent, pkey)
}

func (m networkd) Files(c Config) ([]configfile.File, error) {
	host, d := c.Port.Host(), targetOf(c)
	unit, err := unitOf(d)
	if err != nil {
		return nil, cannotAsk(host, m.Name(), err)
	}
	if starts, err := networkdStarts(host); err == nil && !starts {
		return nil, refuseNotEnabled(host, networkdService)
	}
	support := modeRule
	if c.PKey != 0 {
		support = m.childFiles
	}
	files, err := support(c)
	if err != nil {
		return nil, err
	}
	if c.PKey == 0 {
		var moved []configfile.File
		unit, moved = unit.giveWay(d)
		files = append(files, moved...)
	}
	address, err := addressFile(c, unit)
	return append(files, address...), err
}

func ownNetwork(name, address string, mtu int) configfile.File {
	return configfile.File{Path: networkdPrefix + name + ".network", Content: lines(
		"[Match]", "Name="+name, "[Link]", "RequiredForOnline=no", mtuLine("MTUBytes=", mtu), "[Network]", address)}
}

// yieldsTo reports that a file of ibwizard's would count, and take nothing from a person's.
func (u *networkUnit) yieldsTo(file string) bool {
	return u == nil || u.file == file || (u.isDefault() && u.name() > path.Base(file))
}

// giveWay takes away an addressless parent of ibwizard's that hides a person's file, and moves its children to that file.
// It gives the file that counts then.
func (u *networkUnit) giveWay(d device) (*networkUnit, []configfile.File) {
	if u == nil || !u.isOurs() || len(u.addresses()) > 0 {
		return u, nil
	}
	hidden := u.hides(d)
	if hidden == nil || hidden.alsoMatches(d) {
		return u, nil
	}
	var files []configfile.File
	for _, s := range u.list("Network", "IPoIB") {
		files = append(files, hidden.attachment(s.value), configfile.File{Path: s.line.File, Absent: true})
	}
	return hidden, append(files, configfile.File{Path: u.file, Absent: true})
}

func (u *networkUnit) alsoMatches(d device) bool {
	return slices.ContainsFunc(d.others(), func(other device) bool {
		matches, _ := u.matches(other)
		return matches && !other.isPKeyChild()
	})
}

// attachment has networkd make a P_Key child on the interface that the file configures.
func (u *networkUnit) attachment(child string) configfile.File {
	return configfile.File{Path: u.dropIn(child + ".conf"), Content: lines("[Network]", "IPoIB="+child)}
}

// addressFile is a file of its own where nothing covers the interface, and otherwise a drop-in for the file that does.
func addressFile(c Config, unit *networkUnit) ([]configfile.File, error) {
	d, own := targetOf(c), ownNetwork(c.Name(), "Address="+c.Address.String(), c.MTU)
	if unit != nil && unit.file == own.Path {
		return []configfile.File{own}, unit.checkRoom(c, func(s setting) bool { return s.line.File == own.Path }, "")
	}
	// A pattern that was written for ports also catches a child, which did not exist then.
	caughtChild := c.PKey != 0 && unit != nil && unit.name() > path.Base(own.Path) && (unit.alsoMatches(d) || unit.isForAKind())
	if unit.yieldsTo(own.Path) || caughtChild {
		return []configfile.File{own}, nil
	}
	if err := unit.checkAlone(c, d); err != nil {
		return nil, err
	}
	dropIn := unit.dropIn(addressDropIn)
	ours := func(s setting) bool { return s.line.File == dropIn }
	if err := unit.checkRoom(c, ours, addressDropIn); err != nil {
		return nil, err
	}
	persons := networkUnit{settings: slices.DeleteFunc(slices.Clone(unit.settings), ours)}
	needsAddress := !slices.ContainsFunc(persons.addresses(), func(s setting) bool { return s.address() == c.Address })
	needsMTU := c.MTU != 0 && persons.last("Link", "MTUBytes").size() != c.MTU
	if !needsAddress && !needsMTU && !d.host.Exists(dropIn) {
		return nil, nil
	}
	return []configfile.File{{Path: dropIn, Content: lines(
		"[Link]", when(needsMTU, mtuLine("MTUBytes=", c.MTU)), "[Network]", when(needsAddress, "Address="+c.Address.String()))}}, nil
}

// checkAlone refuses a file that decides for other interfaces too.
func (u *networkUnit) checkAlone(c Config, d device) error {
	if other := u.alsoConfigures(d); other != "" {
		return refuseShared(c, u.matchLine(d.host), d.Name, other)
	}
	if u.isForAKind() {
		line := u.matchLine(d.host)
		return steps.Refuse(codeCannotConfigure, "%s on %s (%q) is for every interface of a kind, so it cannot hold a setting for %s "+
			"alone; narrow it so that it leaves %[4]s out, and try again", placeOf(line), d.host.Label(), line.Text, d.Name)
	}
	return nil
}

// checkRoom refuses where a line that is not ours would defeat ours. Drop-ins whose names sort after the given one
// are read later than our lines.
func (u *networkUnit) checkRoom(c Config, ours func(setting) bool, dropIn string) error {
	refuse := func(s setting) error { return refuseOverruled(c, u.lineOf(c.Port.Host(), s)) }
	if s, withheld := u.withholding(); withheld {
		return refuse(s)
	}
	if masters := slices.Concat(u.list("Network", "Bond"), u.list("Network", "Bridge")); len(masters) > 0 {
		return refuse(masters[0])
	}
	for _, s := range u.addresses() {
		if !ours(s) && s.address().Addr() == c.Address.Addr() && s.address() != c.Address {
			return refuse(s)
		}
	}
	for _, s := range u.settings {
		readLater := strings.HasSuffix(s.line.File, ".conf") && path.Base(s.line.File) > dropIn
		otherMTU := s == u.last("Link", "MTUBytes") && c.MTU != 0 && s.size() != c.MTU
		if readLater && (otherMTU || (s.is("Network", "Address") && s.value == "")) {
			return refuse(s)
		}
	}
	return nil
}

// childFiles make a P_Key child, through whichever file configures its parent.
func (m networkd) childFiles(c Config) ([]configfile.File, error) {
	host, child := c.Port.Host(), targetOf(c)
	if release, err := networkdRelease(host); err == nil && release < firstWithIPoIB {
		return nil, steps.Refuse("no-pkey-child", "networkd makes P_Key children from systemd %d on, and %s has %d; "+
			"NetworkManager can make one", firstWithIPoIB, host.Label(), release)
	}
	netdev, netdevErr := netdevOf(child)
	unit, err := unitOf(child.hardware())
	if err = cmp.Or(err, netdevErr); err != nil {
		return nil, cannotAsk(host, m.Name(), err)
	}
	unit, files := unit.giveWay(child.hardware())
	if parent := ownNetwork(c.Port.Netdev, "", 0); unit.yieldsTo(parent.Path) {
		parent.IfAbsent = true
		files, unit = append(files, parent), &networkUnit{file: parent.Path}
	} else if s, withheld := unit.withholding(); withheld {
		return nil, refuseOverruled(c, unit.lineOf(host, s))
	} else if err := unit.checkAlone(c, child.hardware()); err != nil {
		return nil, err
	}
	moved := slices.Contains(pathsOf(files), unit.attachment(c.Child).Path)
	if !unit.attaches(c.Child) && !moved {
		files = append(files, unit.attachment(c.Child))
	}
	if netdev != nil && !netdev.isOurs() {
		if mode := netdev.last("IPoIB", "Mode"); cmp.Or(mode.value, links.Datagram) != c.Mode {
			return nil, refuseOverruled(c, cmp.Or(mode, netdev.last("NetDev", "Name")).line)
		}
		return files, nil
	}
	// With a generated address, the child never gets carrier.
	return append(files, configfile.File{Path: networkdPrefix + c.Child + ".netdev", Content: lines(
		"[NetDev]", "Name="+c.Child, "Kind=ipoib", "MACAddress=none", "[IPoIB]", "PartitionKey="+c.pkey(), "Mode="+c.Mode)}), nil
}

func pathsOf(files []configfile.File) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// keepsLease holds where ibwizard only adds to a person's file.
func (networkd) keepsLease(c Config) bool {
	unit, _ := unitOf(targetOf(c))
	return unit != nil && !unit.isDefault() && unit.asksForLease()
}

func (networkd) Reload(*probe.Host) exec.Plan {
	return exec.Do(text.T("let networkd read its files again"), "networkctl", "reload")
}

func (networkd) Activate(c Config) exec.Plan {
	plan := exec.Do(text.F("configure %s", c.Port.Netdev), "networkctl", "reconfigure", c.Port.Netdev)
	plan[0].Cuts = []string{c.Port.Netdev}
	return plan
}
