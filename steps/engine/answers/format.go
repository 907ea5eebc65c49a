package answers

import (
	"fmt"

	"github.com/goccy/go-yaml"

	"ibwizard/steps"
)

// FormatFile writes answers as a file that ReadFile reads back.
func FormatFile(options []steps.Option, sheet steps.Sheet) (string, error) {
	document, spelled := yaml.MapSlice{{Key: formatKey, Value: Format}}, sheet.Spelled()
	for _, option := range options {
		values := spelled[option.Name]
		var byPort yaml.MapSlice
		for _, answer := range sheet[option.Name] {
			if answer.Port != "" {
				byPort = append(byPort, yaml.MapItem{Key: answer.Port, Value: fmt.Sprint(answer.Value)})
			}
		}
		item := yaml.MapItem{Key: option.Name, Value: values}
		switch len(values) {
		case 0:
			continue
		case len(byPort):
			item.Value = byPort
		case 1:
			item.Value = values[0]
		}
		document = append(document, item)
	}
	encoded, err := yaml.Marshal(document)
	return "# Answers for: ibwizard apply FILE\n" + string(encoded), err
}
