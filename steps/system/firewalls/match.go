package firewalls

import (
	"net/netip"
	"strconv"
	"strings"

	"ibwizard/probe/netfilter"
)

// answer is ordered, so that min is "and" and max is "or".
type answer int

const (
	no answer = iota
	maybe
	yes
)

func (a answer) not() answer { return yes - a }

func whether(condition bool) answer { return choose(condition, yes, no) }

// values reads the keys of a statement. A test of a field that the packet lacks fails, even if it is negated.
func (f *frame) values(keys []netfilter.Key) (values []value, present bool) {
	for _, key := range keys {
		v := f.field(key.Name)
		if v.known == no {
			return nil, false
		}
		values = append(values, v.masked(key.Mask))
	}
	return values, true
}

func (f *frame) test(statement *netfilter.Statement) answer {
	values, present := f.values(statement.Keys)
	if !present {
		return no
	}
	operator, negated := statement.Operator, true
	switch operator {
	case "!=":
		operator = "=="
	case "!":
		operator = "in"
	default:
		negated = false
	}
	found := no
	for _, element := range statement.Elements {
		if found = max(found, fits(values, operator, element)); found == yes {
			break
		}
	}
	return choose(negated, found.not(), found)
}

func fits(values []value, operator string, element netfilter.Element) answer {
	if len(element.Terms) != len(values) {
		return maybe
	}
	all := yes
	for i, term := range element.Terms {
		all = min(all, values[i].compare(operator, term))
	}
	return all
}

func (v value) masked(mask []string) value {
	if mask == nil || v.known != yes {
		return v
	}
	if v.address.IsValid() {
		bits, err := netip.ParseAddr(mask[0])
		if err != nil || bits.BitLen() != v.address.BitLen() {
			return unknown
		}
		bytes := v.address.AsSlice()
		for i, b := range bits.AsSlice() {
			bytes[i] &= b
		}
		v.address, _ = netip.AddrFromSlice(bytes)
		return v
	}
	bits, understood := v.parse(mask...)
	v.number &= bits
	return choose(understood && !v.isName, v, unknown)
}

// parse joins numbers and flags.
func (v value) parse(words ...string) (bits uint64, understood bool) {
	for _, word := range words {
		n, found := v.symbols[word]
		if !found {
			var err error
			if n, err = strconv.ParseUint(word, 0, 64); err != nil {
				return 0, false
			}
		}
		bits |= n
	}
	return bits, true
}

func (v value) compare(operator string, term netfilter.Term) answer {
	isEquality := operator == "==" || operator == "in"
	switch {
	case len(term.Words) == 0:
		return maybe
	case term.Words[0] == "*":
		return yes
	case v.known != yes:
		return maybe
	case v.isName && isEquality && term.Last == "":
		stem, wild := strings.CutSuffix(term.Words[0], "*")
		return whether(v.name == term.Words[0] || wild && strings.HasPrefix(v.name, stem))
	case v.address.IsValid() && isEquality:
		return holdsAddress(term, v.address)
	case v.isName || v.address.IsValid():
		return maybe
	}
	return v.compareNumber(operator, term)
}

func holdsAddress(term netfilter.Term, address netip.Addr) answer {
	if strings.Contains(term.Words[0], "/") {
		prefix, err := netip.ParsePrefix(term.Words[0])
		return choose(err == nil, whether(prefix.Contains(address)), maybe)
	}
	first, err := netip.ParseAddr(term.Words[0])
	last := first
	if err == nil && term.Last != "" {
		last, err = netip.ParseAddr(term.Last)
	}
	return choose(err == nil, whether(first.Compare(address) <= 0 && address.Compare(last) <= 0), maybe)
}

func (v value) compareNumber(operator string, term netfilter.Term) answer {
	n, understood := v.parse(term.Words...)
	if !understood {
		isOtherSymbol := v.symbols != nil && operator == "==" && term.Last == "" && len(term.Words) == 1
		return choose(isOtherSymbol, no, maybe)
	}
	if term.Last != "" {
		last, understood := v.parse(term.Last)
		return choose(understood, whether(n <= v.number && v.number <= last), maybe)
	}
	switch operator {
	case "==":
		return whether(v.number == n)
	case "in":
		return whether(v.number&n != 0)
	case "<":
		return whether(v.number < n)
	case ">":
		return whether(v.number > n)
	case "<=":
		return whether(v.number <= n)
	case ">=":
		return whether(v.number >= n)
	}
	return maybe
}
