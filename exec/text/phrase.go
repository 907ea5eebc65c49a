package text

// Phrase is a sentence in the form in which it is stored: a code and its values. It reads back in any language and any wording.
type Phrase struct {
	Code   string   `json:"code"`
	Values []string `json:"values,omitempty"`
}

// Template makes the phrases of one code.
type Template struct{ code string }

var templates = map[string]string{}

// Define gives a code its sentence. Call it at package level. The code and the order of its values are a stored format.
func Define(code, format string) Template {
	if _, taken := templates[code]; taken {
		panic("two phrases have the code " + code)
	}
	templates[code] = format
	return Template{code}
}

// With fills the template.
func (t Template) With(values ...string) Phrase { return Phrase{t.code, values} }

// String is empty for a code that this release does not know.
func (p Phrase) String() string {
	format, known := templates[p.Code]
	if !known {
		return ""
	}
	args := make([]any, len(p.Values))
	for i, value := range p.Values {
		args[i] = value
	}
	return render(format, format, args)
}

// Or falls back on the sentence that an earlier release stored in the phrase's place.
func (p Phrase) Or(stored string) string {
	if sentence := p.String(); sentence != "" {
		return sentence
	}
	return stored
}
