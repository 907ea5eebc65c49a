package steps

import "ibwizard/probe"

// Key is an Option with the type of its answers. A step declares one for each option, and reads the answers through it.
type Key[T any] struct{ Option }

// Declare makes a Key. A value has to print, with %v, in a spelling that parse reads back.
func Declare[T any](option Option, parse func(string) (T, error)) Key[T] {
	option.read = func(typed string) (any, error) { return parse(typed) }
	return Key[T]{option}
}

// Word makes a Key whose answers are text: as it was typed, or as the option's Parse spells it.
func Word(option Option) Key[string] { return Key[string]{option} }

// Switch makes a Key of an option that has no Argument.
func Switch(option Option) Key[bool] { return Key[bool]{option} }

// Answered is an Env or a Sheet.
type Answered interface{ answers() Sheet }

func (s Sheet) answers() Sheet { return s }

func (e Env) answers() Sheet { return e.Sheet }

func valueOf[T any](answer Answer) T {
	value, _ := answer.Value.(T) // an open question has none
	return value
}

// Get returns the answer that names no port. It is the zero value where there is none.
func (k Key[T]) Get(from Answered) T {
	answer, _ := from.answers().find(k.Name, "")
	return valueOf[T](answer)
}

// All returns every answer to an option that repeats.
func (k Key[T]) All(from Answered) []T {
	var values []T
	for _, answer := range from.answers()[k.Name] {
		values = append(values, valueOf[T](answer))
	}
	return values
}

// Asked reports whether the option has been given or asked, with or without an answer.
func (k Key[T]) Asked(from Answered) bool { return from.answers().Asked(k.Name) }

// Given reports an answer that came as a flag or from a file, and not from a question.
func (k Key[T]) Given(env Env) bool { return env.Preset.Asked(k.Name) }

// Own returns the answer that names a port. One that was left open is found too, as the zero value.
func (k Key[T]) Own(from Answered, port *probe.Port) (value T, found bool) {
	answer, found := from.answers().find(k.Name, port.ID.Qualified())
	return valueOf[T](answer), found
}

// For returns a port's own answer, or else the one for all chosen ports.
func (k Key[T]) For(env Env, port *probe.Port) T {
	if value, own := k.Own(env, port); own || !env.Chosen(port) {
		return value
	}
	return k.Get(env)
}

// Open reports that a port has no answer yet, not even an empty one.
func (k Key[T]) Open(from Answered, port *probe.Port) bool {
	_, own := k.Own(from, port)
	forAll, _ := from.answers().find(k.Name, "")
	return !own && forAll.Value == nil
}

// With returns the Env with one more answer about a port.
func (k Key[T]) With(env Env, port *probe.Port, value T) Env {
	return env.WithSheet(env.Sheet.With(k.Name, Answer{Port: port.ID.Qualified(), Value: value}))
}

// Is makes a Sheet of answers to this option alone.
func (k Key[T]) Is(values ...T) Sheet {
	sheet := Sheet{}
	for _, value := range values {
		sheet[k.Name] = append(sheet[k.Name], Answer{Value: value})
	}
	return sheet
}
