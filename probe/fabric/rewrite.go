package fabric

import (
	"encoding/binary"
	"net/netip"
	"slices"
)

// WithoutKeys is a copy of a reply without the fabric's passwords, the M_Key and the SM_Key.
func WithoutKeys(reply []byte) []byte {
	reply = slices.Clone(reply)
	switch attribute, data := replyParts(reply); attribute {
	case attrPortInfo:
		clear(data[:8])
	case attrManagerInfo:
		clear(data[8:16])
	}
	return reply
}

// DescriptionIn is the node description that a reply holds; empty for any other reply.
func DescriptionIn(reply []byte) string {
	if attribute, data := replyParts(reply); attribute == attrDescription {
		return parseDescription(data)
	}
	return ""
}

// Rewriter replaces all that identifies a fabric in its replies.
type Rewriter struct {
	GUID        func(uint64) uint64
	Description func(string) string
	// SubnetPrefix gets the prefix as the upper half of an IPv6 address.
	SubnetPrefix func(netip.Addr) netip.Addr
}

// Rewrite returns a changed copy of a reply, without its keys.
func (r Rewriter) Rewrite(reply []byte) []byte {
	reply = WithoutKeys(reply)
	attribute, data := replyParts(reply)
	replaceGUIDs := func(offsets ...int) {
		for _, offset := range offsets {
			binary.BigEndian.PutUint64(data[offset:], r.GUID(binary.BigEndian.Uint64(data[offset:])))
		}
	}
	switch attribute {
	case attrDescription:
		description := r.Description(parseDescription(data))
		clear(data)
		copy(data, description)
	case attrNodeInfo:
		replaceGUIDs(4, 12, 20)
	case attrPortInfo:
		prefix := r.SubnetPrefix(netip.AddrFrom16([16]byte(slices.Concat(data[8:16], make([]byte, 8)))))
		copy(data[8:16], prefix.AsSlice())
	case attrManagerInfo:
		replaceGUIDs(0)
	}
	return reply
}
