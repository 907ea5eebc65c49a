package steps

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Tidy undoes what keyboards add: spaces at the ends, invisible characters and full-width forms.
func Tidy(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '。' || r == '｡':
			return '.'
		case r == '、': // what the slash key gives on a Chinese keyboard
			return '/'
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text))
}

// OneOf parses a word in any letter case. The keys are the clean spellings, and the values their synonyms.
func OneOf(spellings map[string][]string) func(string) (string, error) {
	return func(text string) (string, error) {
		for clean, synonyms := range spellings {
			if strings.EqualFold(text, clean) || slices.Contains(synonyms, strings.ToLower(text)) {
				return clean, nil
			}
		}
		choices := slices.Sorted(maps.Keys(spellings))
		return "", fmt.Errorf("%q is not one of %s%s", text, strings.Join(choices, ", "), DidYouMean(text, choices))
	}
}

// Between parses a whole number.
func Between(least, most int) func(string) (string, error) {
	return func(text string) (string, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return "", fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return strconv.Itoa(number), nil
	}
}

var parseSwitch = OneOf(map[string][]string{"true": {"yes", "y", "on", "1"}, "false": {"no", "n", "off", "0"}})

// DidYouMean suggests the nearest candidate, as the end of a message. It is empty when none is near.
func DidYouMean(text string, candidates []string) string {
	const longestWord = 64
	text = strings.ToLower(text[:min(len(text), longestWord)])
	nearest, least := "", len(text)/2+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(text, candidate)
		if len(text) > 2 && strings.Contains(candidate, text) {
			distance = 1
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}
