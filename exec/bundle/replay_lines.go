package bundle

import (
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
)

// longestPattern keeps a made-up bundle from having a huge expression compiled.
const longestPattern = 1024

// answerFromMatches searches the lines that other patterns found. To find none there proves nothing of the rest.
func answerFromMatches(asked exec.Request, recorded []Reading) (exec.Response, bool) {
	wanted, err := regexp.Compile(asked.Pattern)
	if err != nil {
		return exec.Response{Err: exec.Fail(err)}, true
	}
	found, complete := map[int]string{}, false
	for _, reading := range recorded {
		if reading.Request.Kind != exec.ReadMatches || reading.Response.Err != nil {
			continue
		}
		complete = complete || covers(reading.Request.Pattern, wanted)
		for _, line := range reading.Response.Names {
			digits, text, _ := strings.Cut(line, ":")
			if number, err := strconv.Atoi(digits); err == nil && wanted.MatchString(text) {
				found[number] = line
			}
		}
	}
	var response exec.Response
	for _, number := range slices.Sorted(maps.Keys(found)) {
		response.Names = append(response.Names, found[number])
	}
	return response, complete || len(found) > 0
}

// answerFromKernelLog is answerFromMatches for the kernel's messages.
func answerFromKernelLog(asked exec.Request, recorded []Reading) (exec.Response, bool) {
	wanted, err := regexp.Compile(asked.Subject)
	if err != nil {
		return exec.Response{Err: exec.Fail(err)}, true
	}
	var found exec.Blob
	given, complete := map[string]bool{}, false
	for _, reading := range recorded {
		if reading.Response.Err != nil {
			return reading.Response, true
		}
		complete = complete || covers(reading.Request.Subject, wanted)
		start := len(found)
		for line := range strings.Lines(string(reading.Response.Data)) {
			if !given[line] && wanted.MatchString(line) {
				found = append(found, line...)
			}
		}
		for line := range strings.Lines(string(found[start:])) {
			given[line] = true
		}
	}
	return exec.Response{Data: found}, complete || len(found) > 0
}

var anchor = regexp.MustCompile(`[$^]|\\[AzbB]`)

// covers reports that a recorded pattern is known to have found every line that another one would.
func covers(recorded string, asked *regexp.Regexp) bool {
	if samePattern(recorded, asked.String()) {
		return true
	}
	if len(recorded) > longestPattern || anchor.MatchString(recorded) {
		return false
	}
	inEveryMatch, _ := asked.LiteralPrefix()
	found, _ := regexp.MatchString(recorded, inEveryMatch) // a broken pattern covers nothing
	return found
}

// samePattern sees through spelling and groups.
func samePattern(a, b string) bool { return a == b || plainPattern(a) == plainPattern(b) }

func plainPattern(pattern string) string {
	if len(pattern) > longestPattern {
		return pattern
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return pattern
	}
	return withoutGroups(tree).String()
}

func withoutGroups(tree *syntax.Regexp) *syntax.Regexp {
	for i, sub := range tree.Sub {
		tree.Sub[i] = withoutGroups(sub)
	}
	if tree.Op == syntax.OpCapture {
		return tree.Sub[0]
	}
	return tree
}
