package steps

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

const (
	// MaxAnswersFile is hundreds of times a real one.
	MaxAnswersFile = 64 << 10
	// maxBrackets keeps the parser from deep recursion.
	maxBrackets = 1000
	// AnswersFormat is the version of the file. A file without one is of format 1.
	AnswersFormat = 1
	formatKey     = "format"
)

// ParseAnswers reads a YAML file of answers. Each key is a flag's name; its value is a word, a list, or a map by port.
func ParseAnswers(options []Option, content []byte, place exec.Self) (Answers, error) {
	written, err := decodeText(content)
	if err != nil {
		return nil, err
	}
	entries, err := parseMapping(written)
	if err != nil {
		return nil, err
	}
	answers, seen := Answers{}, map[string]bool{}
	for _, entry := range entries {
		typed, value := keyAndValue(entry)
		key := strings.NewReplacer("_", "-", " ", "-").Replace(strings.TrimLeft(strings.ToLower(Tidy(typed)), "-"))
		err := answers.addEntry(options, key, value, place)
		if seen[key] {
			err = text.Errorf("%s is given twice", key)
		}
		if seen[key] = true; err != nil {
			return nil, text.Errorf("line %d: %w", entry.Key.GetToken().Position.Line, err)
		}
	}
	return answers, nil
}

// decodeText takes a file as editors save it: with a byte-order mark, as UTF-16, with any line ending.
func decodeText(content []byte) (string, error) {
	if len(content) > MaxAnswersFile {
		return "", text.Errorf("it is larger than the limit of %s", text.Size(MaxAnswersFile))
	}
	var fallback transform.Transformer = transform.Nop
	if zero := bytes.IndexByte(content, 0); zero == 0 || zero == 1 { // UTF-16 without its mark
		fallback = unicode.UTF16(unicode.Endianness(zero == 1), unicode.IgnoreBOM).NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(fallback), content)
	if err != nil || !exec.Blob(decoded).IsText() || bytes.ContainsRune(decoded, utf8.RuneError) {
		return "", text.Error("it is not text in UTF-8 or UTF-16; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\x1a", "").Replace(string(decoded)), nil
}

func parseMapping(typed string) ([]*ast.MappingValueNode, error) {
	if strings.Count(typed, "[")+strings.Count(typed, "{")+strings.Count(typed, "- ") > maxBrackets {
		return nil, text.Errorf("it has more than the limit of %d lists and items", maxBrackets)
	}
	file, err := parser.ParseBytes([]byte(maskInnerColons(typed)), 0)
	var syntax yaml.Error
	if errors.As(err, &syntax) && syntax.GetToken() != nil {
		message := unmasked(strings.ReplaceAll(syntax.GetMessage(), quotedMaskedColon, maskedColon))
		return nil, text.Errorf("line %d: %s%s", syntax.GetToken().Position.Line, message, syntaxHint(typed))
	}
	if err != nil {
		return nil, err
	}
	documents := Where(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body != nil && d.Body.Type() != ast.DirectiveType && d.Body.Type() != ast.CommentType
	})
	switch len(documents) {
	case 0:
		return nil, text.Error("it holds no answers")
	case 1:
	default:
		return nil, text.Error("it holds several YAML documents; keep one")
	}
	mapping, ok := documents[0].Body.(*ast.MappingNode)
	if !ok {
		return nil, text.Errorf("line %d: expected lines of \"key: value\"%s", documents[0].Body.GetToken().Position.Line, syntaxHint(typed))
	}
	return mapping.Values, nil
}

func syntaxHint(text string) string {
	switch {
	case strings.Contains("\n"+text, "\n\t"):
		return " (indent with spaces, not tabs)"
	case strings.Contains(text, "："):
		return " (the file has a full-width colon; use \": \")"
	}
	return ""
}

func (a Answers) addEntry(options []Option, key string, node ast.Node, place exec.Self) error {
	values, err := nodeValues(node)
	if err != nil {
		return text.Errorf("%s: %w", key, err)
	}
	if key == formatKey {
		if strings.Join(values, "") != strconv.Itoa(AnswersFormat) {
			return text.Errorf("this ibwizard reads format %d, not %s", AnswersFormat, strings.Join(values, ""))
		}
		return nil
	}
	option, known := findOption(options, key)
	if !known {
		var names []string
		for _, option := range options {
			names = append(names, option.Name)
		}
		return text.Errorf("unknown key %q%s", key, DidYouMean(key, names))
	}
	if node.Type() == ast.MappingType && !option.PerPort {
		return text.Errorf("%s cannot be given per port", key)
	}
	if len(values) == 0 {
		return text.Errorf("%s has no value", key)
	}
	for _, value := range values {
		if err := a.add(option, value, place); err != nil {
			return text.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// nodeValues takes scalars as they were typed: YAML would make numbers of 0x8002 and of some PCI addresses.
func nodeValues(node ast.Node) ([]string, error) {
	var values []string
	switch node := node.(type) {
	case *ast.NullNode:
		return nil, nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return []string{unmasked(node.GetToken().Value)}, nil
	case *ast.SequenceNode:
		for _, item := range node.Values {
			more, err := nodeValues(item)
			if err != nil {
				return nil, err
			}
			values = append(values, more...)
		}
		return values, nil
	case *ast.MappingNode:
		for _, entry := range node.Values {
			port, given := keyAndValue(entry)
			value, err := nodeValues(given)
			if err != nil || len(value) != 1 {
				return nil, text.Errorf("the port %s needs one value; write PORT: VALUE, with a space after the colon", port)
			}
			values = append(values, port+"="+value[0])
		}
		return values, nil
	}
	return nil, text.Error("expected a word, a list or a map by port; anchors, tags and blocks are not read")
}

// FormatAnswers writes answers as a file that ParseAnswers reads back.
func FormatAnswers(options []Option, answers Answers) (string, error) {
	document := yaml.MapSlice{{Key: formatKey, Value: AnswersFormat}}
	for _, option := range options {
		values := answers[option.Name]
		var byPort yaml.MapSlice
		for _, value := range values {
			if port, own, found := strings.Cut(value, "="); found && option.PerPort {
				byPort = append(byPort, yaml.MapItem{Key: port, Value: own})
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
