package exec

import (
	"regexp"
	"strconv"
	"strings"
)

// MatchLines answers a ReadMatches request from a file's text.
func MatchLines(text, pattern string) ([]string, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var found []string
	for i, line := range strings.Split(text, "\n") {
		if wanted.MatchString(line) {
			found = append(found, strconv.Itoa(i+1)+":"+line)
		}
	}
	return found, nil
}
