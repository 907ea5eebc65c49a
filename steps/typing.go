package steps

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"ibwizard/exec/text"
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
	return func(typed string) (string, error) {
		for clean, synonyms := range spellings {
			if strings.EqualFold(typed, clean) || slices.Contains(synonyms, strings.ToLower(typed)) {
				return clean, nil
			}
		}
		choices := slices.Sorted(maps.Keys(spellings))
		return "", text.Errorf("%q is not one of %s%s", typed, strings.Join(choices, ", "), DidYouMean(typed, choices))
	}
}

// Between parses a whole number.
func Between(least, most int) func(string) (string, error) {
	return func(typed string) (string, error) {
		number, err := strconv.Atoi(typed)
		if err != nil || number < least || number > most {
			return "", text.Errorf("%q is not a whole number from %d to %d", typed, least, most)
		}
		return strconv.Itoa(number), nil
	}
}

var parseSwitch = OneOf(map[string][]string{"true": {"yes", "y", "on", "1"}, "false": {"no", "n", "off", "0"}})

// DidYouMean suggests the nearest candidate, as the end of a message. It is empty when none is near.
func DidYouMean(content string, candidates []string) string {
	const longestWord = 64
	content = strings.ToLower(content[:min(len(content), longestWord)])
	nearest, least := "", len(content)/2+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(content, candidate)
		if len(content) > 2 && strings.Contains(candidate, content) {
			distance = 1
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return text.F("; did you mean %s?", nearest)
}
