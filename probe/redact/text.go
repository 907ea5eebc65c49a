package redact

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Each takes the longest run that it can, so that a part of a version or of a hash is never seen alone.
var (
	colonRun      = regexp.MustCompile(`(?i)\b[0-9a-f]{1,4}(:[0-9a-f]{0,4}){2,}(/\d{1,3}\b)?`)
	dottedRun     = regexp.MustCompile(`(?i)(version\W{1,3})?[\w.+~-]+(/\d{1,2}\b)?`)
	alphanumerics = regexp.MustCompile(`[0-9A-Za-z]{12,}`)

	hardwareID    = regexp.MustCompile(`^(?i:(0x)([0-9a-f]{13,16})|(enx|wlx|)([0-9a-f]{12}|[0-9a-f]{16}))$`)
	plainNumber   = regexp.MustCompile(`^[1-9]\d*$`)
	groupedID     = regexp.MustCompile(`^(?i:([0-9a-f]{2}:){5}[0-9a-f]{2}|([0-9a-f]{2}:){7}[0-9a-f]{2}|([0-9a-f]{4}:){3}[0-9a-f]{4})$`)
	ipoibAddress  = regexp.MustCompile(`^(?i:[0-9a-f]{2}:){19}(?i:[0-9a-f]{2})$`)
	serialNumber  = regexp.MustCompile(`(?i)(\b(?:serial(?:[ _]?(?:number|no\.?))?|SN)[ \t]*[:=][ \t]*(?:\x1b\[[\d;]*m)*)([\w-]{4,})`)
	socketAddress = regexp.MustCompile(`\b([0-9A-F]{8}|[0-9A-F]{32}):`)
)

// shapes replaces all that can be known by its shape, and the user's folders.
func (r *redactor) shapes(text string) string {
	text = colonRun.ReplaceAllStringFunc(r.withoutFolders(text), r.colonSeparated)
	text = dottedRun.ReplaceAllStringFunc(text, r.dotted)
	text = alphanumerics.ReplaceAllStringFunc(text, r.unseparated)
	return serialNumber.ReplaceAllStringFunc(text, func(match string) string {
		parts := serialNumber.FindStringSubmatch(match)
		return parts[1] + r.alias("SERIAL", parts[2])
	})
}

func (r *redactor) colonSeparated(run string) string {
	body, _, _ := strings.Cut(run, "/")
	if !strings.HasSuffix(body, "::") {
		body = strings.TrimSuffix(body, ":") // punctuation
	}
	digits := strings.ReplaceAll(body, ":", "")
	switch {
	case groupedID.MatchString(body):
		return respell(body, r.hexID(digits)) + run[len(body):]
	case ipoibAddress.MatchString(body):
		raw, _ := hex.DecodeString(digits) // a queue pair number, then a GID
		copy(raw[4:], r.address(netip.AddrFrom16([16]byte(raw[4:]))).AsSlice())
		return respell(body, hex.EncodeToString(raw)) + run[len(body):]
	}
	if prefix, err := netip.ParsePrefix(run); err == nil {
		return r.prefix(prefix).String()
	}
	address, err := netip.ParseAddr(body)
	switch changed := r.address(address); {
	case err != nil || changed == address:
		return run
	case len(digits) == 32:
		return respell(body, hex.EncodeToString(changed.AsSlice())) + run[len(body):]
	default:
		return changed.String() + run[len(body):]
	}
}

// dotted changes a word that is wholly an IPv4 address, or a range of them. 4.9-4.1.7.0 is neither.
func (r *redactor) dotted(run string) string {
	if prefix, err := netip.ParsePrefix(run); err == nil {
		return r.prefix(prefix).String()
	}
	body, _, _ := strings.Cut(run, "/")
	body = strings.TrimRight(body, ".")
	ends := strings.Split(body, "-")
	for i, end := range ends {
		address, err := netip.ParseAddr(end)
		if err != nil {
			return run
		}
		ends[i] = r.address(address).String()
	}
	return strings.Join(ends, "-") + run[len(body):]
}

func (r *redactor) unseparated(word string) string {
	match := hardwareID.FindStringSubmatch(word)
	if match == nil || plainNumber.MatchString(word) {
		return word
	}
	digits := match[2] + match[4]
	return match[1] + match[3] + respell(digits, r.hexID(digits))
}

// hexID takes twelve digits for a MAC address, and more for a GUID.
func (r *redactor) hexID(digits string) string {
	value, _ := strconv.ParseUint(digits, 16, 64) // the patterns let only hex through
	if len(digits) == 12 {
		return fmt.Sprintf("%012x", r.mac(value))
	}
	return fmt.Sprintf("%0*x", len(digits), r.guid(value))
}

// respell writes new digits with the colons and the letter case of the old ones.
func respell(old, digits string) string {
	if old != strings.ToLower(old) {
		digits = strings.ToUpper(digits)
	}
	spelled := []byte(old)
	for i := range spelled {
		if spelled[i] != ':' {
			spelled[i], digits = digits[0], digits[1:]
		}
	}
	return string(spelled)
}

func (r *redactor) socketTable(table string) string {
	// Between the kernel's byte order and the network's, either way.
	reorder := func(raw []byte) []byte {
		for word := range slices.Chunk(raw, 4) {
			binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
		}
		return raw
	}
	return socketAddress.ReplaceAllStringFunc(table, func(match string) string {
		raw, _ := hex.DecodeString(strings.TrimSuffix(match, ":"))
		address, _ := netip.AddrFromSlice(reorder(raw))
		return fmt.Sprintf("%X:", reorder(r.address(address).AsSlice()))
	})
}
