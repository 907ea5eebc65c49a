// Package netplan reads what `netplan get` prints: all of netplan's files, as it has merged them.
package netplan

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Config has the definitions that can give an interface an address, or make it a member of another.
type Config struct {
	Definitions []Definition
	// Broken is FILE:LINE of an error, for which netplan tells nothing else.
	Broken string
}

// Definition has the values under one ID, by keys such as "mtu" and "match.name".
type Definition struct {
	ID     string
	Values map[string][]string
}

// Value joins the values of a key with spaces.
func (d Definition) Value(key string) string { return strings.Join(d.Values[key], " ") }

var (
	sections = []string{"ethernets", "bonds", "bridges", "vlans"}
	// keys are all that is read of a definition. The others may hold passwords.
	keys = []string{"renderer", "match", "set-name", "addresses", "dhcp4", "dhcp6", "mtu", "activation-mode", "interfaces"}

	complaint = regexp.MustCompile(`(/[^\s:]+\.yaml(?::\d+)?)(?::\d+)?: (?:Error in network definition|Invalid YAML)`)
	// document passes over the warnings around it.
	document = regexp.MustCompile(`(?m)^network:.*\n?(?: .*\n?)*`)
)

type mapping = map[string]any

func child(parent mapping, key string) mapping {
	value, _ := parent[key].(mapping)
	return value
}

// decode gives the mapping under "network", with only what is read of it.
func decode(printed string) (mapping, error) {
	var top mapping
	whole := document.FindString(printed)
	cutOff := whole == "" && strings.Contains("\n"+printed, "\n ")
	if err := yaml.Unmarshal([]byte(whole), &top); err != nil || cutOff {
		return nil, text.Error("`netplan get` printed something other than YAML") // the library's error quotes lines
	}
	network := child(top, "network")
	maps.DeleteFunc(network, func(key string, _ any) bool { return key != "renderer" && !slices.Contains(sections, key) })
	for _, section := range sections {
		for id := range child(network, section) {
			maps.DeleteFunc(child(child(network, section), id), func(key string, _ any) bool { return !slices.Contains(keys, key) })
		}
	}
	return network, nil
}

// Parse reads the output of `netplan get`.
func Parse(output exec.Output) (Config, error) {
	if match := complaint.FindStringSubmatch(output.Text); match != nil {
		return Config{Broken: text.Clean(match[1])}, nil
	}
	if err := output.Failed(); err != nil {
		return Config{}, err
	}
	network, err := decode(output.Text)
	var config Config
	for _, name := range sections {
		section := child(network, name)
		for _, id := range slices.Sorted(maps.Keys(section)) {
			if id != "renderer" {
				values := flatten(child(section, id))
				values["renderer"] = []string{cmp.Or(renderer(child(section, id)), renderer(section), renderer(network))}
				config.Definitions = append(config.Definitions, Definition{text.Clean(id), values})
			}
		}
	}
	return config, err
}

func renderer(scope mapping) string { return strings.Join(words(scope["renderer"]), "") }

func flatten(definition mapping) map[string][]string {
	values := map[string][]string{}
	for key, value := range definition {
		values[key] = words(value)
	}
	for key, value := range child(definition, "match") {
		values["match."+key] = words(value)
	}
	return values
}

// words takes the keys of a mapping, which is how an address with options is written.
func words(value any) []string {
	var all []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			all = append(all, words(item)...)
		}
	case mapping:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, text.Clean(key))
		}
	default:
		all = append(all, text.Clean(fmt.Sprint(value)))
	}
	return all
}

// WithoutSecrets keeps only what Parse reads. An error's message goes too, since it quotes the line.
func WithoutSecrets(printed string) string {
	if place := complaint.FindString(printed); place != "" {
		return place + "\n"
	}
	network, err := decode(printed)
	if err != nil {
		return "network: [\n" // as unreadable as the original
	}
	if network == nil {
		return ""
	}
	kept, _ := yaml.Marshal(mapping{"network": network}) // what was decoded can be encoded
	return string(kept)
}
