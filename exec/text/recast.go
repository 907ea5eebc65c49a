package text

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Placeholder is a verb of a format, with the argument that it takes, counted from 1.
type Placeholder struct {
	Argument int
	Verb     string
}

var argumentIndex = regexp.MustCompile(`\[\d+\]`)

// Parse splits a format at its placeholders. It has one part more than those.
func Parse(format string) (parts []string, placeholders []Placeholder) {
	parts = []string{""}
	argument, done := 0, 0
	for _, at := range verb.FindAllStringIndex(format, -1) {
		match := verb.FindStringSubmatch(format[at[0]:at[1]])
		if parts[len(parts)-1], done = parts[len(parts)-1]+format[done:at[0]], at[1]; match[0] == "%%" {
			parts[len(parts)-1] += "%"
			continue
		}
		index, _ := strconv.Atoi(match[1] + match[2]) // without one, it is the next
		argument = cmp.Or(index, argument+1)
		parts, placeholders = append(parts, ""), append(placeholders, Placeholder{argument, argumentIndex.ReplaceAllString(match[0], "")})
	}
	parts[len(parts)-1] += format[done:]
	return parts, placeholders
}

// Recast puts a stored sentence into the language in use, whichever it was written in. One that no catalogue has stays as it is.
func Recast(sentence string) string {
	if isASCII(sentence) && current() == english {
		return sentence
	}
	var best reading
	for _, code := range Languages()[1:] {
		for id, translation := range tongueOf(code).plain {
			best = best.or(read(sentence, id, id)).or(read(sentence, translation, id))
		}
	}
	if best.id == "" {
		return sentence
	}
	format, translated := current().plain[best.id]
	if !translated {
		format = best.id
	}
	parts, placeholders := Parse(asFormat(format))
	recast := parts[0]
	for i, placeholder := range placeholders {
		value := best.values[placeholder.Argument]
		// A value may be a sentence itself, such as "this host". A lone English word is more likely a name.
		if (strings.Contains(value, " ") || !isASCII(value)) && len(value) < len(sentence) && !strings.HasPrefix(value, "/") {
			value = Recast(value)
		}
		recast += value + parts[i+1]
	}
	return withoutGaps(recast)
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' }) }

// reading is a sentence, taken for one message. The more of its own words the message explains, the better.
type reading struct {
	id        string
	values    map[int]string
	explained int
}

func (r reading) or(other reading) reading {
	if cmp.Or(other.explained-r.explained, strings.Compare(r.id, other.id)) > 0 && other.id != "" {
		return other
	}
	return r
}

func read(sentence, format, id string) reading {
	// Most formats are ruled out by their first words, which is much cheaper than a pattern.
	if start, _, _ := strings.Cut(format, "%"); !strings.HasPrefix(sentence, strings.TrimSpace(start)) {
		return reading{}
	}
	parts, placeholders := Parse(format)
	const fewestLetters = 4
	words := strings.Join(parts, "")
	lacks := func(part string) bool { return !strings.Contains(sentence, strings.TrimSpace(part)) }
	if len(words) < fewestLetters || slices.ContainsFunc(parts, lacks) {
		return reading{}
	}
	for i, part := range parts {
		if parts[i] = regexp.QuoteMeta(part); format != id {
			parts[i] = strings.ReplaceAll(parts[i], " ", " ?")
		}
	}
	match := regexp.MustCompile("^" + strings.Join(parts, "(.+?)") + "$").FindStringSubmatch(sentence)
	if match == nil {
		return reading{}
	}
	r := reading{id, map[int]string{}, len(words)}
	for i, placeholder := range placeholders {
		r.values[placeholder.Argument] = strings.TrimSpace(match[i+1])
	}
	return r
}
