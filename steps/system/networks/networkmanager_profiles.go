package networks

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

const volatileProfiles = "/run/NetworkManager/system-connections/"

// profile is one connection that the next boot will have. Its settings have the names that a keyfile uses.
type profile struct {
	file, uuid string
	settings
	// device is the interface on which it is active now.
	device   string
	lastUsed int64
	// loaded is false for a keyfile that NetworkManager has not read, or has rejected.
	loaded, isKeyfile bool
}

var (
	keyfileKeys = sectionsAnd(`uuid|type|interface-name|autoconnect(-priority)?|permissions|master|controller|mac-address|mtu|` +
		`transport-mode|p-key|parent|driver|path|method|address(es)?\d*`)
	// noKeyfile matches the names that NetworkManager passes over.
	noKeyfile   = regexp.MustCompile(`(?i)(~|\.(pem|der|nmmeta)|\.nmconnection\.\w{6})$`)
	addressKey  = regexp.MustCompile(`^address(es)?\d*$`)
	profileKind = strings.NewReplacer("802-3-ethernet", "ethernet")
)

const profileFields = "connection.uuid,connection.type,connection.interface-name,connection.autoconnect," +
	"connection.autoconnect-priority,connection.permissions,connection.master,802-3-ethernet.mac-address,802-3-ethernet.mtu," +
	"infiniband,ipv4.method,ipv4.addresses,ipv6.method,ipv6.addresses"

func profilesOf(host *probe.Host) ([]*profile, error) {
	type answer struct {
		profiles []*profile
		err      error
	}
	found := probe.Fact(host, "networkmanager", func() answer {
		profiles, err := readProfiles(host)
		return answer{profiles, err}
	})
	return found.profiles, found.err
}

// readProfiles takes keyfiles from the disk, since nmcli shows them as they were at the last reload.
func readProfiles(host *probe.Host) ([]*profile, error) {
	listed, err := listProfiles(host)
	if err != nil {
		return nil, err
	}
	var profiles []*profile
	readsFiles := host.Root() // keyfiles are for root alone
	if readsFiles {
		if profiles, err = readKeyfiles(host, listed); err != nil {
			return nil, err
		}
	}
	others := slices.DeleteFunc(listed, func(p *profile) bool {
		remade := strings.HasPrefix(p.file, volatileProfiles+"netplan-")
		lasts := remade || (p.file != "" && !strings.HasPrefix(p.file, "/run/") && !strings.HasPrefix(p.file, "/var/run/"))
		return !lasts || (readsFiles && strings.HasPrefix(p.file, keyfileDir))
	})
	return append(profiles, others...), describeProfiles(host, others)
}

func nmcli(host *probe.Host, fields string, uuids ...string) (string, error) {
	command := exec.Run(append([]string{"nmcli", "-t", "-e", "no", "-f", fields, "connection", "show"}, uuids...)...)
	command.Env = []string{"LC_ALL=C"}
	output := host.Query(command)
	return output.Text, output.Failed()
}

func listProfiles(host *probe.Host) ([]*profile, error) {
	printed, err := nmcli(host, "UUID,TYPE,TIMESTAMP,DEVICE,FILENAME")
	var listed []*profile
	for line := range strings.Lines(printed) {
		fields := strings.SplitN(text.Clean(strings.TrimSpace(line)), ":", 5)
		if len(fields) == 5 && slices.Contains([]string{"802-3-ethernet", "infiniband", "vlan", "bond", "bridge"}, fields[1]) {
			lastUsed, _ := strconv.ParseInt(fields[2], 10, 64)
			listed = append(listed, &profile{uuid: fields[0], lastUsed: lastUsed, device: fields[3], file: fields[4], loaded: true})
		}
	}
	return listed, err
}

func readKeyfiles(host *probe.Host, listed []*profile) ([]*profile, error) {
	files, err := layeredFiles(host, "", path.Clean(keyfileDir))
	var profiles []*profile
	for _, file := range files {
		info, _ := host.Info(file) // reading it fails too
		if noKeyfile.MatchString(file) || info.Mode.IsDir() || info.Mode&0o077 != 0 {
			continue
		}
		p := &profile{file: file, isKeyfile: true}
		if p.settings, err = readSettings(host, file, keyfileKeys); err != nil {
			return nil, err
		}
		for i := range p.settings {
			p.settings[i].section = profileKind.Replace(p.settings[i].section)
		}
		p.uuid = p.value("connection", "uuid")
		if i := slices.IndexFunc(listed, func(other *profile) bool { return other.file == file || other.uuid == p.uuid }); i >= 0 {
			p.uuid, p.device, p.lastUsed, p.loaded = cmp.Or(p.uuid, listed[i].uuid), listed[i].device, listed[i].lastUsed, true
		}
		if wired := p.kind() != "wifi" && p.kind() != "802-11-wireless"; wired && (p.loaded || !olderThanDaemon(host, info.Age)) {
			profiles = append(profiles, p)
		}
	}
	return profiles, err
}

// olderThanDaemon tells a file that NetworkManager has rejected from one that it has yet to read.
func olderThanDaemon(host *probe.Host, age time.Duration) bool {
	processes, _ := host.Processes("NetworkManager")
	return slices.ContainsFunc(processes, func(p exec.Process) bool {
		return len(p.Argv) > 0 && path.Base(p.Argv[0]) == "NetworkManager" && p.Age < age
	})
}

// describeProfiles asks for those that are kept in another form, such as ifcfg files.
func describeProfiles(host *probe.Host, profiles []*profile) error {
	if len(profiles) == 0 {
		return nil
	}
	var uuids []string
	for _, p := range profiles {
		uuids = append(uuids, p.uuid)
	}
	printed, err := nmcli(host, profileFields+",match", uuids...)
	if err != nil { // NetworkManager before 1.14 has no match
		printed, err = nmcli(host, profileFields, uuids...)
	}
	current := &profile{}
	for line := range strings.Lines(printed) {
		name, value, _ := strings.Cut(text.Clean(strings.TrimSpace(line)), ":")
		if i := slices.Index(uuids, value); name == "connection.uuid" && i >= 0 {
			current = profiles[i]
		}
		section, key, _ := strings.Cut(profileKind.Replace(name), ".")
		values := []string{value}
		if key == "addresses" {
			values = strings.Split(value, ", ")
		}
		for _, value := range values {
			current.settings = append(current.settings, setting{section, key, value, probe.Line{File: current.file, Text: name + " " + value}})
		}
	}
	return err
}

func (p *profile) value(section, key string) string { return p.last(section, key).value }
func (p *profile) kind() string                     { return profileKind.Replace(p.value("connection", "type")) }
func (p *profile) isOurs(name string) bool          { return p.file == ownKeyfile(name) }

func (p *profile) number(section, key string) int {
	number, _ := strconv.ParseInt(p.value(section, key), 0, 32) // "auto" and "default" are 0
	return int(number)
}

// interfaceName is empty for a profile that any interface may take.
func (p *profile) interfaceName() string {
	name, parent := p.value("connection", "interface-name"), p.value("infiniband", "parent")
	if key := p.number("infiniband", "p-key"); name == "" && key > 0 {
		return fmt.Sprintf("%.10s.%04x", parent, key)
	}
	return name
}

func (p *profile) fits(d device) bool {
	kind, significant := strings.Replace(d.linkType(), "ether", "ethernet", 1), wholeMAC
	if kind == "infiniband" {
		significant = guidLength
	}
	name, mac := p.interfaceName(), p.value(kind, "mac-address")
	virtual := d.Parent != "" || p.number("infiniband", "p-key") > 0
	if p.kind() != kind || (name != d.Name && (name != "" || virtual)) || (mac != "" && !d.hasMAC(mac, significant)) {
		return false
	}
	admits := func(key string, value func() string) bool {
		patterns := strings.FieldsFunc(p.value("match", key), func(r rune) bool { return strings.ContainsRune(";,|&", r) })
		return len(patterns) == 0 || globsAdmit(patterns, value())
	}
	return admits("interface-name", func() string { return d.Name }) && admits("driver", d.driver) && admits("path", d.busPath)
}

// dormancy finds the setting that keeps it from starting at boot. One that belongs to a user waits for that user's login.
func (p *profile) dormancy() (setting, bool) {
	if s := p.last("connection", "permissions"); s.value != "" {
		return s, true
	}
	s := p.last("connection", "autoconnect")
	return s, meansNo(s.value)
}

func (p *profile) isDormant() bool {
	_, dormant := p.dormancy()
	return dormant
}

// candidatesFor lists the profiles that fit an interface, with first the one that NetworkManager will choose:
// by priority, and then the one that was used last.
func candidatesFor(d device) ([]*profile, error) {
	all, err := profilesOf(d.host)
	fitting := slices.DeleteFunc(slices.Clone(all), func(p *profile) bool { return !p.fits(d) || (p.device != "" && p.device != d.Name) })
	rank := func(p *profile) []int64 {
		return []int64{one(!p.isDormant()), int64(p.number("connection", "autoconnect-priority")), one(p.device != ""), p.lastUsed}
	}
	slices.SortFunc(fitting, func(a, b *profile) int {
		return cmp.Or(slices.Compare(rank(b), rank(a)), strings.Compare(a.uuid, b.uuid))
	})
	return fitting, err
}

func one(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// alsoFits names another interface that could take the profile at boot, since it has none of its own.
func (p *profile) alsoFits(d device) string {
	for _, other := range d.others() {
		if !p.fits(other) || !(networkManager{}).Claims(d.host, other.Link) {
			continue
		}
		if own, _ := candidatesFor(other); len(own) == 0 || own[0] == p || own[0].isDormant() {
			return other.Name
		}
	}
	return ""
}

// addressesIn lists the settings that hold addresses in "ipv4" or "ipv6".
func (p *profile) addressesIn(family string) settings {
	return slices.DeleteFunc(slices.Clone(p.settings), func(s setting) bool {
		return s.section != family || !addressKey.MatchString(s.key) || !s.profileAddress().IsValid()
	})
}

func (p *profile) addresses() []netip.Prefix {
	var all []netip.Prefix
	for _, s := range slices.Concat(p.addressesIn("ipv4"), p.addressesIn("ipv6")) {
		all = append(all, s.profileAddress())
	}
	return all
}

var profileAddressForm = regexp.MustCompile(`^([0-9A-Fa-f.:]+)(?:[/;,](\d+)(?:[;,]|$))?`)

// profileAddress leaves out the gateway that may follow.
func (s setting) profileAddress() netip.Prefix {
	match := profileAddressForm.FindStringSubmatch(s.value)
	if match == nil {
		return netip.Prefix{}
	}
	return prefixOr(match[1]+when(match[2] != "", "/"+match[2]), func(address netip.Addr) int {
		if address.Is4() {
			return 24
		}
		return 64
	})
}

func (p *profile) masterSetting() setting {
	if s := p.last("connection", "controller"); s.value != "" {
		return s
	}
	return p.last("connection", "master")
}
