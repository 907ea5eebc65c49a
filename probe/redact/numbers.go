package redact

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
)

// scrambler maps numbers one to one. Two that share their first bits still do afterwards, so subnets stay subnets.
type scrambler struct{ secret string }

func newScrambler() scrambler { return scrambler{rand.Text()} }

// scramble flips each bit from first to last by a secret function of the bits before it, unless those are pinned.
// The last one is always flipped, so that nothing maps to itself.
func (s scrambler) scramble(number []byte, first, last int, pinned func(bits int) bool) []byte {
	result, before := slices.Clone(number), make([]byte, len(number))
	for bit := range last + 1 {
		mask := byte(0x80) >> (bit % 8)
		if bit >= first && (pinned == nil || !pinned(bit)) {
			if coin := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", s.secret, bit, before)); bit == last || coin[0]&1 == 1 {
				result[bit/8] ^= mask
			}
		}
		before[bit/8] |= number[bit/8] & mask
	}
	return result
}

// guid keeps the maker's three bytes. The last three change alike in a MAC address and in all that is made from it.
func (s scrambler) guid(guid uint64) uint64 {
	const ownBits, madeFromMAC = 1<<40 - 1, 0xfffe
	if own := guid & ownBits; own == 0 || own == ownBits {
		return guid
	}
	raw := binary.BigEndian.AppendUint64(nil, guid)
	if binary.BigEndian.Uint16(raw[3:]) != madeFromMAC {
		copy(raw[3:], s.scramble(raw[3:5], 0, 15, nil))
	}
	copy(raw[5:], s.scramble(raw[5:], 0, 23, nil))
	return binary.BigEndian.Uint64(raw)
}

func (s scrambler) mac(mac uint64) uint64 {
	const half = 1<<24 - 1
	if mac == 0 || mac == half<<24|half {
		return mac
	}
	return mac&^half | s.guid(0xfffe<<24|mac&half)&half
}

func prefixes(texts ...string) []netip.Prefix {
	var parsed []netip.Prefix
	for _, text := range texts {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

var (
	// These name no host: unspecified, loopback, multicast and netmasks.
	impersonalRanges = prefixes("0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3", "::/3", "ff00::/8")
	// An address stays inside, or outside, each of these.
	meaningfulRanges = append(prefixes("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16",
		"2000::/3", "fc00::/7", "fe80::/64"), impersonalRanges...)
)

func (s scrambler) address(address netip.Addr) netip.Addr {
	if address.Is4In6() {
		return netip.AddrFrom16(s.address(address.Unmap()).As16())
	}
	if !address.IsValid() || slices.ContainsFunc(impersonalRanges, func(p netip.Prefix) bool { return p.Contains(address) }) {
		return address
	}
	pinned := func(bits int) bool {
		return slices.ContainsFunc(meaningfulRanges, func(p netip.Prefix) bool {
			return p.Bits() > bits && p.Overlaps(netip.PrefixFrom(address, bits))
		})
	}
	raw := address.AsSlice()
	if address.Is4() {
		// The last byte stays, or a host could turn into its network's broadcast address.
		return netip.AddrFrom4([4]byte(s.scramble(raw, 0, 23, pinned)))
	}
	raw = s.scramble(raw, 0, 63, pinned)
	binary.BigEndian.PutUint64(raw[8:], s.guid(binary.BigEndian.Uint64(raw[8:])))
	return netip.AddrFrom16([16]byte(raw))
}

// prefix keeps a network's own address one.
func (s scrambler) prefix(prefix netip.Prefix) netip.Prefix {
	changed := netip.PrefixFrom(s.address(prefix.Addr()), prefix.Bits())
	if prefix == prefix.Masked() {
		return changed.Masked()
	}
	return changed
}
