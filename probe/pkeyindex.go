package probe

import (
	"path"
	"strconv"
)

// PKeyIndex finds a partition's place in the port's table, whatever the membership.
func (p *Port) PKeyIndex(key uint16) (index int, found bool) {
	slots, _ := p.Host().List(path.Join(p.dir, "pkeys"))
	for index := range slots {
		entry, err := strconv.ParseUint(p.Host().Value(p.dir, "pkeys", strconv.Itoa(index)), 0, 16)
		if err == nil && uint16(entry)&DefaultPartition == key&DefaultPartition {
			return index, true
		}
	}
	return 0, false
}
