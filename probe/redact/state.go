package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
)

var (
	// Stored files are read string by string, so that a damaged one, or one of another release, is covered too.
	jsonString = regexp.MustCompile(`("(?:[^"\\]|\\.)*")(\s*:)?`)
	// hostField holds [USER@]HOST, or a list of them.
	hostField = regexp.MustCompile(`^(\w+[_-])?(host|peer)s?$|^(connect|hostname)$`)
	// fixedFields hold our own words, which a later run compares.
	fixedFields = []string{"step", "test", "key", "code", "hardware", "settings", "limited_by", "summary", "verdict", "prompt"}

	// quotedNode is a node's name in a measurement's verdict.
	quotedNode = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	hostOfPort = regexp.MustCompile(`(?:^|[\s(=])([\w.@-]+?):(?:(?:[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]|mlx\d_\d)\b`)
	hostOfSlot = regexp.MustCompile(`(?:slot of|above) [0-9a-f:]+\.[0-7] on ([\w.-]+)`)
	// notAHost is what those two patterns also catch: an address, a time, the name of a burn's job, and "this host".
	notAHost = regexp.MustCompile(`^([0-9a-f]{4}|[\d.]+|[\d-]+T\d\d|burn-[0-9a-f]{4}|this)$`)
)

func isStored(request exec.Request) bool {
	return strings.HasPrefix(request.Subject, state.Dir+"/") && strings.HasSuffix(request.Subject, ".json")
}

// mapStored changes each string of a JSON text. A key is given with no field, and a flag's value as the flag's field.
func mapStored(text string, change func(field, value string) string) string {
	var field, previous string
	return jsonString.ReplaceAllStringFunc(text, func(token string) string {
		parts := jsonString.FindStringSubmatch(token)
		var value string
		if json.Unmarshal([]byte(parts[1]), &value) != nil {
			value = strings.Trim(parts[1], `"`)
		}
		own := field
		if flag, follows := strings.CutPrefix(previous, "--"); follows && hostField.MatchString(flag) {
			own = flag
		}
		if previous = value; parts[2] != "" {
			field, own = value, ""
		}
		changed := change(own, value)
		if changed == value {
			return token
		}
		encoded, _ := json.Marshal(changed) // a string always encodes
		return string(encoded) + parts[2]
	})
}

func (r *redactor) learnStored(text string) {
	mapStored(text, func(field, value string) string {
		if hostField.MatchString(field) {
			r.learnHost(value)
		}
		for _, pattern := range []*regexp.Regexp{hostOfPort, hostOfSlot} {
			for _, match := range pattern.FindAllStringSubmatch(value, -1) {
				if name := strings.TrimSuffix(match[1], "."); !notAHost.MatchString(name) {
					r.learnHost(name)
				}
			}
		}
		return value
	})
}

func (r *redactor) stored(text string) string {
	if !json.Valid([]byte(text)) {
		return r.prose(text)
	}
	return mapStored(text, func(field, value string) string {
		if field == "verdict" || field == "values" {
			value = quotedNode.ReplaceAllStringFunc(value, func(quoted string) string {
				name, _ := strconv.Unquote(quoted) // a damaged one is dropped
				return strconv.Quote(r.description(name))
			})
		}
		switch {
		case hostField.MatchString(field):
			return r.host(value)
		case field == "" || slices.Contains(fixedFields, field):
			return r.words(value, inFixedWords)
		}
		return r.prose(value)
	})
}
