package steps

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Option is declared once, and becomes a flag, a YAML key and a form field. Declare, Word and Switch give it a type.
type Option struct {
	Name, Help string
	// Argument names the value in the help. It is empty for a switch.
	Argument string
	// PerPort options repeat as [PORT=]VALUE. Repeats options take several values.
	PerPort, Repeats bool
	// Path values are made absolute, unless they are an address, and are otherwise kept as typed.
	Path bool
	// OnHost paths may start with HOST:, and are absolute then. SplitHost takes them apart.
	OnHost bool
	// Transient answers, such as an image or a consent, are never stored.
	Transient bool
	// Values are offered for completion.
	Values []string
	// Parse turns what people type into one spelling, for an option whose answers are text.
	Parse func(string) (string, error)

	read func(string) (any, error)
}

// Consent declares a switch that --yes never implies.
func Consent(name, help string) Option { return Option{Name: name, Help: help, Transient: true} }

// Read parses one value as a person typed it. A relative path starts at the place's Dir. The port's name is left as it was typed.
func (o Option) Read(typed string, place exec.Self) (Answer, error) {
	switch host, rest := SplitHost(unquoted(typed)); {
	case o.OnHost && host != "" && path.IsAbs(rest):
		typed = host + ":" + path.Clean(rest)
	case o.OnHost && host != "":
		return Answer{}, text.Errorf("give the whole path on %s, from /", host)
	case o.Path:
		typed = cleanPath(typed, place)
	default:
		typed = Tidy(typed)
	}
	if strings.ContainsFunc(typed, unicode.IsControl) {
		return Answer{}, text.Error("the value holds a control character")
	}
	var answer Answer
	if port, value, found := strings.Cut(typed, "="); found && o.PerPort {
		if answer.Port, typed = strings.TrimSpace(port), strings.TrimSpace(value); answer.Port == "" {
			return Answer{}, text.Error("the name of the port before = is empty")
		}
	}
	if typed == "" {
		return Answer{}, text.Error("the value is empty")
	}
	var err error
	answer.Value, err = o.parse(typed)
	return answer, err
}

func (o Option) parse(typed string) (any, error) {
	switch {
	case o.Argument == "":
		return ParseSwitch(typed)
	case o.read != nil:
		return o.read(typed)
	case o.Parse != nil:
		return o.Parse(typed)
	}
	return typed, nil
}

// Clean is Read, for a caller that wants the answer's spelling.
func (o Option) Clean(typed string, place exec.Self) (string, error) {
	answer, err := o.Read(typed, place)
	return answer.String(), err
}

var hostBeforePath = regexp.MustCompile(`^((?:[\w.-]+@)?(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\]))[:：]\s*(.*)$`)

// SplitHost takes [HOST:]PATH apart.
func SplitHost(value string) (host, rest string) {
	if match := hostBeforePath.FindStringSubmatch(value); match != nil {
		return match[1], match[2]
	}
	return "", value
}

// unquoted drops the quotes that dragging a file into a terminal wraps its name in.
func unquoted(typed string) string {
	typed = strings.TrimSpace(typed)
	if last := len(typed) - 1; last > 0 && typed[0] == typed[last] && (typed[0] == '"' || typed[0] == '\'') {
		return typed[1:last]
	}
	return typed
}

func cleanPath(typed string, place exec.Self) string {
	typed = strings.Replace(unquoted(typed), "～/", "~/", 1)
	switch {
	case typed == "" || strings.Contains(typed, "://"):
		return typed
	case typed == "~" || strings.HasPrefix(typed, "~/"):
		return path.Join(place.Home, typed[1:])
	case path.IsAbs(typed):
		return path.Clean(typed)
	}
	return path.Join(place.Dir, typed)
}
