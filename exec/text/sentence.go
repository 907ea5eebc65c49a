// Package text makes the sentences that people read, each from one whole format, so that a catalogue can translate it.
// It also makes the text of other programs safe to print.
package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

// sentences has the English plurals.
var sentences = catalog.NewBuilder()

// F writes one whole sentence, or a label. Its arguments are names, numbers and other sentences, and never a part of its grammar.
func F(format string, args ...any) string {
	if false {
		_ = fmt.Sprintf(format, args...) // this makes vet check the callers
	}
	return render(format, format, args)
}

// T is F for a sentence that was declared ahead of its use, and has no placeholders.
func T(sentence string) string {
	if translation, has := current().plain[sentence]; has {
		return translation
	}
	return sentence
}

func render(key, format string, args []any) string {
	if !strings.Contains(key, "%") && len(args) == 0 {
		return T(key)
	}
	verbatim := make([]any, len(args))
	for i, arg := range args {
		verbatim[i] = argument{arg}
	}
	return withoutGaps(current().printer.Sprintf(message.Key(key, format), verbatim...))
}

// argument is printed as fmt would print it. The printer would group its digits, and people paste MTUs and ports into commands.
type argument struct{ value any }

func (a argument) Format(state fmt.State, verb rune) {
	if err, isError := a.value.(error); isError && verb == 'v' {
		_, _ = io.WriteString(state, Explain(err))
		return
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), a.value)
}

// PluralForm lets a number choose the form of a sentence.
func (a argument) PluralForm(tongue language.Tag, _ int) (plural.Form, int) {
	count, _ := a.value.(int)
	return plural.Cardinal.MatchPlural(tongue, max(count, -count), 0, 0, 0, 0), count
}

// Counted is a sentence whose form goes by its first argument, a number.
type Counted struct{ format string }

// Plural declares the English forms of a Counted sentence. Call it at package level.
func Plural(one, other string) Counted {
	if err := sentences.Set(language.English, other, plural.Selectf(1, "", plural.One, one, plural.Other, other)); err != nil {
		panic(err)
	}
	return Counted{other}
}

// F writes the sentence for a count. A form that leaves the count out numbers its other placeholders, as in %[2]s.
func (c Counted) F(count int, args ...any) string {
	return render(c.format, c.format, append([]any{count}, args...))
}

// List names several things, as "a, b and c".
func List(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return F("%s and %s", Series(names[:len(names)-1]), names[len(names)-1])
}

// Series names several things, as "a, b, c".
func Series(names []string) string { return strings.Join(names, T(", ")) }

// Paragraph puts whole sentences one after another, without the empty ones.
func Paragraph(sentences ...string) string { return joined(sentences, T(" ")) }

// Clauses is Paragraph for sentences that have no full stop.
func Clauses(clauses ...string) string { return joined(clauses, T("; ")) }

func joined(parts []string, between string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), between)
}

// OnHost says where a sentence holds. This host needs no word.
func OnHost(host, sentence string) string {
	if host == "" {
		return sentence
	}
	return F("on %s: %s", host, sentence)
}
