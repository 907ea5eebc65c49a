package text

import (
	"embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

// locales has a file for each language but English, named by its code, in the form of gotext's messages.
//
//go:embed locales/*.json
var locales embed.FS

// English is the language of the source, and needs no catalogue.
const English = "en"

// Catalogue is one language's file.
type Catalogue struct {
	Language string
	Messages []Message
}

// Message is one sentence. Its ID is the English format, and for a Counted one the plural.
type Message struct {
	ID, Translation string
	// Cases has other translations by the first argument, under names such as "one" and "few".
	Cases map[string]string
}

// Languages lists the codes, English first.
func Languages() []string {
	codes := []string{English}
	files, _ := locales.ReadDir("locales") // it is embedded
	for _, file := range files {
		codes = append(codes, strings.TrimSuffix(file.Name(), ".json"))
	}
	return codes
}

// NameOf is a language's name in that language. It reads only the start of the file, which has it.
func NameOf(code string) string {
	file, err := locales.Open("locales/" + code + ".json")
	if err != nil {
		return "English"
	}
	var previous json.Token
	for decoder := json.NewDecoder(file); ; {
		token, err := decoder.Token()
		if name, _ := token.(string); err != nil || previous == "name" {
			return name
		}
		previous = token
	}
}

// Load reads a language's catalogue. It is empty for English.
func Load(code string) (c Catalogue) {
	if content, err := locales.ReadFile("locales/" + code + ".json"); err == nil {
		_ = json.Unmarshal(content, &c) // a test reads every one
	}
	return c
}

// tongue is a language, ready to be spoken.
type tongue struct {
	code    string
	printer *message.Printer
	// plain has each translation by its ID.
	plain map[string]string
}

var (
	english = &tongue{code: English, printer: message.NewPrinter(language.English, message.Catalog(sentences))}
	spoken  atomic.Pointer[tongue]
	tongues sync.Map
)

func current() *tongue {
	if t := spoken.Load(); t != nil {
		return t
	}
	return english
}

// Speaking is the code of the language in use.
func Speaking() string { return current().code }

// Speak sets the language of all that is written from now on, and returns the way back.
func Speak(code string) (restore func()) {
	before := spoken.Swap(tongueOf(code))
	return func() { spoken.Store(before) }
}

func tongueOf(code string) *tongue {
	if code == English || !slices.Contains(Languages(), code) {
		return english
	}
	once, _ := tongues.LoadOrStore(code, sync.OnceValue(func() *tongue { return newTongue(code) }))
	return once.(func() *tongue)()
}

func newTongue(code string) *tongue {
	file, builder := Load(code), catalog.NewBuilder()
	tag := language.Make(file.Language)
	t := &tongue{code, message.NewPrinter(tag, message.Catalog(builder)), map[string]string{}}
	for _, m := range file.Messages {
		if t.plain[m.ID] = m.Translation; !strings.Contains(m.ID, "%") {
			continue
		}
		var cases []any
		for form, translation := range m.Cases {
			cases = append(cases, form, asFormat(translation))
		}
		// Where a message is refused, its English stands.
		if cases == nil {
			_ = builder.SetString(tag, m.ID, asFormat(m.Translation))
		} else {
			_ = builder.Set(tag, m.ID, plural.Selectf(1, "", append(cases, plural.Other, asFormat(m.Translation))...))
		}
	}
	return t
}

// gap is a space between a Chinese character and a placeholder. It stays only if the argument is not Chinese too.
const gap = "\ufdd0"

var (
	verb       = regexp.MustCompile(`%[-+#0]*(?:\[(\d+)\])?\d*(?:\.\d+)?(?:\[(\d+)\])?[a-zA-Z%]`)
	gapsAtVerb = regexp.MustCompile(` ?` + verb.String() + ` ?`)
	closedGap  = regexp.MustCompile(`([\p{Han}、。，；：？！（）])` + gap + `([\p{Han}、。，；：？！（）])`)
)

func asFormat(translation string) string {
	return gapsAtVerb.ReplaceAllStringFunc(translation, strings.NewReplacer(" ", gap, "w", "v").Replace)
}

func withoutGaps(sentence string) string {
	if !strings.Contains(sentence, gap) {
		return sentence
	}
	for range 2 { // matches may share a character
		sentence = closedGap.ReplaceAllString(sentence, "$1$2")
	}
	return strings.ReplaceAll(sentence, gap, " ")
}
