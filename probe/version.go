package probe

import (
	"cmp"
	"strconv"
	"strings"
)

// Version is a dotted number, such as a firmware or tool release.
type Version string

func (v Version) parts() []int {
	var numbers []int
	for _, part := range strings.FieldsFunc(string(v), func(r rune) bool { return r < '0' || r > '9' }) {
		number, _ := strconv.Atoi(part) // only digits are left
		numbers = append(numbers, number)
	}
	return numbers
}

// Major is the first number, or 0.
func (v Version) Major() int {
	if parts := v.parts(); len(parts) > 0 {
		return parts[0]
	}
	return 0
}

// Compare goes by numbers, as far as both versions go: 4.25.1 equals 4.25, and 28.33.0751 equals 28.33.751.
func (v Version) Compare(other Version) int {
	a, b := v.parts(), other.parts()
	for i := range min(len(a), len(b)) {
		if order := cmp.Compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return 0
}
