package answers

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
	"ibwizard/steps"
)

const (
	// MaxFileSize is hundreds of times a real one.
	MaxFileSize = 64 << 10
	// maxBrackets keeps the parser from deep recursion.
	maxBrackets = 1000
	// Format is the version of the file. A file without one is of format 1.
	Format    = 1
	formatKey = "format"
)

// ReadFile reads a YAML file of answers. Each key is a flag's name; its value is a word, a list, or a map by port.
func ReadFile(options []steps.Option, content []byte, place exec.Self) (steps.Sheet, error) {
	written, err := decodeText(content)
	if err != nil {
		return nil, err
	}
	entries, err := parseMapping(written)
	if err != nil {
		return nil, err
	}
	sheet, seen := steps.Sheet{}, map[string]bool{}
	for _, entry := range entries {
		typed, value := keyAndValue(entry)
		key := strings.NewReplacer("_", "-", " ", "-").Replace(strings.TrimLeft(strings.ToLower(steps.Tidy(typed)), "-"))
		err := addEntry(sheet, options, key, value, place)
		if seen[key] {
			err = text.Errorf("%s is given twice", key)
		}
		if seen[key] = true; err != nil {
			return nil, text.Errorf("line %d: %w", entry.Key.GetToken().Position.Line, err)
		}
	}
	return sheet, nil
}

// decodeText takes a file as editors save it: with a byte-order mark, which UTF-16 must have, and with any line ending.
func decodeText(content []byte) (string, error) {
	if len(content) > MaxFileSize {
		return "", text.Errorf("it is larger than the limit of %s", text.Size(MaxFileSize))
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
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
		return nil, withHint(text.Errorf("line %d: %s", syntax.GetToken().Position.Line, message), typed)
	}
	if err != nil {
		return nil, err
	}
	documents := steps.Where(file.Docs, func(d *ast.DocumentNode) bool {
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
		return nil, withHint(text.Errorf("line %d: expected lines of \"key: value\"", documents[0].Body.GetToken().Position.Line), typed)
	}
	return mapping.Values, nil
}

// withHint adds the usual cause of a file that is no YAML, where the file shows it.
func withHint(err error, file string) error {
	switch {
	case strings.Contains("\n"+file, "\n\t"):
		return text.Errorf("%w (indent with spaces, not tabs)", err)
	case strings.Contains(file, "："):
		return text.Errorf(`%w (the file has a full-width colon; use ": ")`, err)
	}
	return err
}

func addEntry(sheet steps.Sheet, options []steps.Option, key string, node ast.Node, place exec.Self) error {
	values, err := nodeValues(node)
	if err != nil {
		return text.Errorf("%s: %w", key, err)
	}
	if key == formatKey {
		if strings.Join(values, "") != strconv.Itoa(Format) {
			return text.Errorf("this ibwizard reads format %d, not %s", Format, strings.Join(values, ""))
		}
		return nil
	}
	option, known := Find(options, key)
	if !known {
		var names []string
		for _, option := range options {
			names = append(names, option.Name)
		}
		return steps.Suggest(text.Errorf("unknown key %q", key), key, names)
	}
	if node.Type() == ast.MappingType && !option.PerPort {
		return text.Errorf("%s cannot be given per port", key)
	}
	if len(values) == 0 {
		return text.Errorf("%s has no value", key)
	}
	for _, value := range values {
		if err := addTyped(sheet, option, value, place); err != nil {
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
