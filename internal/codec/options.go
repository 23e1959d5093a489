package codec

import (
	"cmp"
	"strings"
)

// Options is a reader's or writer's options, by their lower-case names.
type Options map[string]string

// NewOptions ignores the letter case of the names, as Spark does.
func NewOptions(options map[string]string) Options {
	folded := make(Options, len(options))
	for name, value := range options {
		folded[strings.ToLower(name)] = value
	}
	return folded
}

// Get returns an option, or fallback if it is not set.
func (o Options) Get(name, fallback string) string {
	if value, ok := o[strings.ToLower(name)]; ok {
		return value
	}
	return fallback
}

// Bool returns an option that is true or false.
func (o Options) Bool(name string, fallback bool) (bool, error) {
	switch value, ok := o[strings.ToLower(name)]; {
	case !ok:
		return fallback, nil
	case strings.EqualFold(value, "true"), strings.EqualFold(value, "false"):
		return strings.EqualFold(value, "true"), nil
	default:
		return false, ErrOption.New("option", name, "value", value, "expected", "true or false")
	}
}

// Flag is [Options.Bool] within an [Attempt], which a bad value stops.
func (o Options) Flag(name string, fallback bool) bool {
	value, err := o.Bool(name, fallback)
	if err != nil {
		Stop(err)
	}
	return value
}

// Flags reads options that are true or false, and keeps the first error.
type Flags struct {
	Options Options
	Err     error
}

// Get returns an option, or fallback if it is not set.
func (f *Flags) Get(name string, fallback bool) bool {
	value, err := f.Options.Bool(name, fallback)
	f.Err = cmp.Or(f.Err, err)
	return value
}
