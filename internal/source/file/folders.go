package file

import (
	"path"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/source"
)

// PartitionFolder returns the name of the folder for a partition column's value, where nil is NULL.
func PartitionFolder(column string, value *string) string {
	text := nullFolder
	if value != nil && *value != "" {
		text = *value
	}
	return string(appendEscaped(append(appendEscaped(nil, []byte(column)), '='), []byte(text)))
}

// ParsePartitionFolder is the inverse of [PartitionFolder].
func ParsePartitionFolder(folder string) (column string, value *string, ok bool) {
	column, text, _ := strings.Cut(folder, "=")
	if text != nullFolder {
		value = new(unescape(text))
	}
	return unescape(column), value, column != "" && text != ""
}

// Literally returns a pattern that matches just the given path.
func Literally(location string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(location)
}

// PartitionColumns returns the columns that the folders of a table from [Open] name.
func PartitionColumns(opened source.Table) (names []string) {
	if t, ok := opened.(*table); ok {
		for _, column := range t.partitionColumns {
			names = append(names, t.schema[column].Name)
		}
	}
	return names
}

// Partitions returns the folders below the target that have been given files, sorted.
func (w *Write) Partitions() []string {
	var folders []string
	for folder := range w.folders {
		folders = append(folders, path.Clean(folder))
	}
	slices.Sort(folders)
	return folders
}
