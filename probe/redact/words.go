package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

// A host can be called "source" or "opensm". Such a word is replaced only where a host stands,
// or the redacted bundle would tell of another configuration than the real one.

// keywords have a meaning in the files, logs and command lines that are read.
var keywords = strings.Fields(`
	source source-directory iface auto allow-hotplug inet inet6 static manual dhcp dhcp4 dhcp6 loopback address addresses
	address1 netmask gateway mtu pre-up post-up up down bridge-ports bridge ports bond vlan match name network link
	echo ip ifconfig route add via dev set sys class net
	ethernets version renderer networkd networkmanager netplan ifupdown ifupdown2 wicked ipaddr prefix device type addr
	blacklist install options alias softdep true false yes no on off none all any default full limited both ipoib pkey
	soft hard memlock unlimited root max locked memory ppid tmux sty zellij export
	opensm openibd systemd system service unit target udev rules conf log enabled disabled masked active inactive failed
	subnet sm err error local from exiting master standby guid
	ib eth ethernet infiniband roce rdma connected datagram mode port card firmware driver kernel module reboot
	mlx4 mlx5 hca mellanox nvidia connectx3 connectx3pro connectx4 connectx5 connectx6 connectx7 fs2 fs3 fs4 fs5 mstflint
	lib64 lib32 x86 amd64 arm64 aarch64 tcp6 ipv4 ipv6 nfs4 iperf3 python3 rdmav2 sha256 base64
	debian ubuntu linux host`)

var (
	wordInText = regexp.MustCompile(`[a-z][\w-]*`)
	// A wordlike name could be a word of any text. One such as node7 is a host's wherever it stands.
	wordlikeName = regexp.MustCompile(`^[a-z_-]+$`)
	hexDigits    = regexp.MustCompile(`^[0-9a-f.]+$`)
	fileEnding   = regexp.MustCompile(`\.(log|conf|service|target|socket|rules|network|yaml|json|txt|bin|ko|so|d|xz)$`)

	beforeHost = regexp.MustCompile(`(?i)(\w@|//|--(peer|connect)[= \x00]|\b(host|hostname|mounthost|peer|server|ssh)[= ]+)$`)
	afterHost  = regexp.MustCompile(`^(:/|:(0000:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]|:mlx\d| HCA-\d|@(o2ib|tcp))`)
	// Our own sentences name the host that has a slot or a driver.
	beforeOwner = regexp.MustCompile(`([0-9a-f]{2}\.[0-7](/\d)?|installed) on $`)
)

// learnWords notes the words that mean something on this host: what the probes search for, and its devices' names.
func (r *redactor) learnWords(reading bundle.Reading) {
	request := reading.Request
	text := request.Pattern
	if request.Kind == exec.ReadKernelLog || strings.HasPrefix(request.Subject, "/sys/") {
		text = request.Subject
	}
	if network := reading.Response.Network; network != nil {
		for _, link := range network.Links {
			text += " " + link.Name
		}
	}
	for _, word := range wordInText.FindAllString(strings.ToLower(patternEscape.ReplaceAllString(text, " ")), -1) {
		r.keywords[word] = true
	}
}

var patternEscape = regexp.MustCompile(`\\[a-zA-Z]`)

// freedom says how freely a text may use a host's name.
type freedom int

const (
	// inPaths has names only as parts of longer words.
	inPaths freedom = iota
	// inFixedWords is what a program prints from its own stock of words.
	inFixedWords
	// inSettings starts each line with a keyword.
	inSettings
	inProse
)

// quietTools speak of cards, modules and units, and not of hosts.
var quietTools = []string{
	"flint", "mstflint", "mlxconfig", "mstconfig", "mlxlink", "mstlink", "mlxfwreset", "mstfwreset", "mst",
	"lspci", "modinfo", "modprobe", "ofed_info", "systemctl", "nmcli", "apt-get", "dpkg", "dpkg-query", "dnf", "rpm", "zypper",
}

func freedomOf(request exec.Request) freedom {
	switch command := request.Command; {
	case command != nil && len(command.Argv) > 0 && slices.Contains(quietTools, path.Base(command.Argv[0])):
		return inFixedWords
	case strings.HasPrefix(request.Subject, "/etc/") || request.Kind == exec.ReadMatches || runs(request, "ifquery"):
		return inSettings
	}
	return inProse
}

// meansHost decides whether a known name stands for the host between these two parts of its line.
func (r *redactor) meansHost(name, before, after string, kind freedom) bool {
	const lookBack = 24
	near := before[max(0, len(before)-lookBack):]
	startsLine := strings.TrimLeft(before, " \t-[") == ""
	isKey := strings.HasPrefix(after, "=")
	switch {
	case kind == inPaths:
		return false
	case afterHost.MatchString(after) || beforeOwner.MatchString(near) || (beforeHost.MatchString(near) && !isKey):
		return true
	case r.keywords[name]:
		return false
	case kind == inFixedWords:
		return r.isDistinct(name) || strings.HasSuffix(near, " on ")
	}
	isKeyword := kind == inSettings && wordlikeName.MatchString(name) && (isKey || (startsLine && after != ""))
	return !isKeyword
}

// isDistinct is true for a name that nothing else is spelled like, even inside a path or a longer word.
func (r *redactor) isDistinct(name string) bool {
	const shortest = 4
	return len(name) >= shortest && !r.keywords[name] && !wordlikeName.MatchString(name) && !hexDigits.MatchString(name)
}
