package chart

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// GUID identifies a card or port; 0 if unknown.
type GUID uint64

// ParseGUID takes any spelling: 0x..., bare hex, or groups with colons. Of a GID it takes the low half.
func ParseGUID(text string) GUID {
	if gid, err := netip.ParseAddr(text); err == nil && strings.Contains(text, "::") {
		text = gid.WithZone("").StringExpanded()
	}
	digits := strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(text), "0x"), ":", "")
	value, err := strconv.ParseUint(digits[max(0, len(digits)-16):], 16, 64)
	if err != nil {
		return 0
	}
	return GUID(value)
}

func (g GUID) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

// Blank reports the all-ones value of a card that was never given GUIDs.
func (g GUID) Blank() bool { return g == ^GUID(0) }
