package steps

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Clean parses one value as a person typed it. A relative path is taken from the place's Dir.
func (o Option) Clean(typed string, place exec.Self) (string, error) {
	var port string
	if o.Path {
		typed = cleanPath(typed, place)
	} else {
		typed = Tidy(typed)
	}
	if name, value, found := strings.Cut(typed, "="); found && o.PerPort {
		port, typed = strings.TrimSpace(name)+"=", strings.TrimSpace(value)
	}
	parse := o.Parse
	if o.Argument == "" {
		parse = parseSwitch
	}
	var err error
	switch {
	case typed == "":
		err = text.Error("the value is empty")
	case strings.ContainsFunc(port+typed, unicode.IsControl):
		err = text.Error("the value holds a control character")
	case parse != nil:
		typed, err = parse(typed)
	}
	return port + typed, err
}

func cleanPath(text string, place exec.Self) string {
	text = strings.TrimSpace(text)
	// Dragging a file into a terminal wraps its name in quotes.
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		text = text[1:last]
	}
	text = strings.Replace(text, "～/", "~/", 1)
	switch {
	case text == "" || strings.Contains(text, "://"):
		return text
	case text == "~" || strings.HasPrefix(text, "~/"):
		return path.Join(place.Home, text[1:])
	case path.IsAbs(text):
		return path.Clean(text)
	}
	return path.Join(place.Dir, text)
}

// CleanAnswers parses what was given as flags.
func CleanAnswers(options []Option, raw Answers, place exec.Self) (Answers, error) {
	clean := Answers{}
	for _, option := range options {
		for _, text := range raw[option.Name] {
			if err := clean.add(option, text, place); err != nil {
				return nil, BadInput("--%s: %v", option.Name, err)
			}
		}
	}
	return clean, nil
}

func (a Answers) add(option Option, content string, place exec.Self) error {
	parts := []string{content}
	if option.Repeats {
		parts = strings.Split(Tidy(content), ",")
	}
	for _, part := range parts {
		value, err := option.Clean(part, place)
		if err != nil {
			return err
		}
		if slices.Contains(a[option.Name], value) {
			continue
		}
		if earlier := a.rival(option, value); earlier != "" {
			return text.Errorf("both %s and %s were given", earlier, value)
		}
		a[option.Name] = append(a[option.Name], value)
	}
	return nil
}

// rival finds an earlier value that answers the same question.
func (a Answers) rival(option Option, value string) string {
	subject := func(value string) string { return value[:strings.IndexByte(value, '=')+1] }
	for _, earlier := range a[option.Name] {
		if !option.Repeats && (!option.PerPort || subject(earlier) == subject(value)) {
			return earlier
		}
	}
	return ""
}

// withLastingNames rewrites every name of a port as its id, since the other names change along the way.
func (a Answers) withLastingNames(options []Option, hosts []*probe.Host) (Answers, error) {
	resolved := a.Over(nil)
	for _, option := range options {
		if !a.Asked(option.Name) || (!option.PerPort && option.Name != OptionPort) {
			continue
		}
		resolved[option.Name] = nil
		for _, value := range a[option.Name] {
			name, answer, named := strings.Cut(value, "=")
			if option.PerPort && !named {
				resolved[option.Name] = append(resolved[option.Name], value)
				continue
			}
			ports, err := FindPorts(hosts, name)
			if err != nil {
				return nil, err
			}
			// A card's own name stays beside its ports': it asks for no link on an empty one.
			if !option.PerPort && len(ports) > 1 {
				resolved[option.Name] = append(resolved[option.Name], ports[0].ID.Function())
			}
			for _, port := range ports {
				lasting := strings.TrimSuffix(port.ID.Qualified()+"="+answer, "=")
				if earlier := resolved.rival(option, lasting); earlier != "" && earlier != lasting {
					return nil, BadInput("--%s: both %s and %s were given", option.Name, earlier, lasting)
				}
				resolved[option.Name] = append(resolved[option.Name], lasting)
			}
		}
	}
	return resolved, nil
}
