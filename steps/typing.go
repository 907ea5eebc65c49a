package steps

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"ibwizard/exec/text"
)

// Tidy undoes what keyboards add: spaces at the ends, invisible characters and full-width forms.
func Tidy(typed string) string {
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
	}, typed))
}

// OneOf parses a word in any letter case. The keys are the clean spellings, and the values their synonyms.
func OneOf[T ~string](spellings map[T][]string) func(string) (T, error) {
	return func(typed string) (T, error) {
		var choices []string
		for clean, synonyms := range spellings {
			if strings.EqualFold(typed, string(clean)) || slices.Contains(synonyms, strings.ToLower(typed)) {
				return clean, nil
			}
			choices = append(choices, string(clean))
		}
		slices.Sort(choices)
		return "", Suggest(text.Errorf("%q is not one of %s", typed, text.Series(choices)), typed, choices)
	}
}

// Number parses a whole number within bounds.
func Number(least, most int) func(string) (int, error) {
	return func(typed string) (int, error) {
		number, err := strconv.Atoi(typed)
		if err != nil || number < least || number > most {
			return 0, text.Errorf("%q is not a whole number from %d to %d", typed, least, most)
		}
		return number, nil
	}
}

var yesOrNo = OneOf(map[string][]string{"true": {"yes", "y", "on", "1", "是"}, "false": {"no", "n", "off", "0", "否"}})

// ParseSwitch reads yes or no.
func ParseSwitch(typed string) (bool, error) {
	word, err := yesOrNo(typed)
	return word == "true", err
}

// Suggest adds to an error the candidate that is nearest to what was typed, if any is near.
func Suggest(err error, typed string, candidates []string) error {
	if word := nearest(typed, candidates); word != "" {
		return text.Errorf("%w; did you mean %s?", err, word)
	}
	return err
}

func nearest(typed string, candidates []string) string {
	const longestWord = 64
	typed = strings.ToLower(typed[:min(len(typed), longestWord)])
	mostEdits := len(strings.TrimLeft(typed, "-")) / 2 // every flag has the dashes, so they are no likeness
	best, least := "", longestWord
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(typed, candidate)
		lettersSwapped := slices.Equal(slices.Sorted(slices.Values([]rune(typed))), slices.Sorted(slices.Values([]rune(candidate))))
		if lettersSwapped || (len(typed) > 2 && strings.Contains(candidate, typed)) {
			distance = 1
		} else if distance > mostEdits {
			continue
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
