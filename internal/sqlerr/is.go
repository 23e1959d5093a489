package sqlerr

import "errors"

// Is reports whether err carries the condition.
func Is(err error, c Condition) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Name == c.Name
}
