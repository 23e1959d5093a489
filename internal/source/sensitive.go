package source

// ProjectionSensitive is for a table whose rows depend on which columns are read,
// as Spark defines for malformed CSV and JSON: a bad value counts only if its
// column is wanted. The optimizer neither shares nor widens its scans.
type ProjectionSensitive interface {
	ProjectionSensitive() bool
}

// IsProjectionSensitive reports whether x says that it is [ProjectionSensitive].
func IsProjectionSensitive(x any) bool {
	s, ok := x.(ProjectionSensitive)
	return ok && s.ProjectionSensitive()
}
