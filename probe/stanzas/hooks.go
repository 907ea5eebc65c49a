package stanzas

import (
	"net"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// effect is what one option or command does to an interface.
type effect struct {
	address netip.Prefix
	mtu     int
	mode    string
	// tolerant is true where an address that is there already is no failure.
	tolerant bool
}

var commandSeparator = regexp.MustCompile(`;|&&|\|\|`)

// effectsOf reads the commands of a hook. Own is the interface of the hook's stanza.
func effectsOf(hook, own, netdev string) []effect {
	hook = strings.NewReplacer("${IFACE}", own, "$IFACE", own, `"`, "", "'", "", ">", " > ").Replace(hook)
	var effects []effect
	for _, command := range commandSeparator.Split(hook, -1) {
		if words := strings.Fields(command); len(words) > 2 {
			e := effectOfCommand(path.Base(words[0]), words[1:], netdev)
			e.tolerant = e.tolerant || strings.Contains(hook, "||")
			effects = append(effects, e)
		}
	}
	return effects
}

func effectOfCommand(program string, args []string, netdev string) (e effect) {
	switch program {
	case "echo":
		switch args[len(args)-1] {
		case "/sys/class/net/" + netdev + "/mode":
			e.mode = args[0]
		case "/sys/class/net/" + netdev + "/mtu":
			e.mtu, _ = strconv.Atoi(args[0])
		}
	case "ifconfig":
		if name, _, _ := strings.Cut(args[0], ":"); name == netdev {
			e.mtu, _ = strconv.Atoi(after(args, "mtu"))
			e.address, e.tolerant = prefixOf(args[1], after(args, "netmask"), true), true
		}
	case "ip":
		return effectOfIP(slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }), netdev)
	}
	return e
}

func effectOfIP(args []string, netdev string) (e effect) {
	if len(args) < 3 {
		return e
	}
	// ip takes any beginning of a word for the word.
	object, verb := args[0], args[1]
	isAddress, isLink := strings.HasPrefix("address", object), strings.HasPrefix("link", object)
	adds, replaces := strings.HasPrefix("add", verb), strings.HasPrefix("replace", verb)
	switch {
	case isAddress && (adds || replaces) && after(args, "dev") == netdev:
		for _, arg := range args[2:] {
			if e.address = prefixOf(arg, "", false); e.address.IsValid() {
				break
			}
		}
		e.tolerant = replaces
	case isLink && adds && after(args, "name") == netdev:
		e.mode = after(args, "mode")
	case isLink && strings.HasPrefix("set", verb) && slices.Contains(args, netdev):
		e.mtu, _ = strconv.Atoi(after(args, "mtu"))
		if slices.Contains(args, "ipoib") {
			e.mode = after(args, "mode")
		}
	}
	return e
}

func after(words []string, word string) string {
	if i := slices.Index(words, word); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// prefixOf gives an address without a length its class's length where classful is true, and otherwise a host's.
func prefixOf(address, netmask string, classful bool) netip.Prefix {
	if prefix, err := netip.ParsePrefix(address); err == nil {
		return prefix
	}
	addr, err := netip.ParseAddr(address)
	if err != nil {
		return netip.Prefix{}
	}
	bits := addr.BitLen()
	if length, err := strconv.Atoi(netmask); err == nil {
		bits = length
	} else if mask := net.ParseIP(netmask).To4(); mask != nil {
		bits, _ = net.IPMask(mask).Size()
	} else if classful && addr.Is4() {
		bits, _ = net.IP(addr.AsSlice()).DefaultMask().Size()
	}
	return netip.PrefixFrom(addr, bits)
}
