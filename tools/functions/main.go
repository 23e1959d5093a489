// Command functions writes the function reference from the declarations.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: functions FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(reference(builtin.Registry())), 0o644); err != nil {
		log.Fatal(err)
	}
}

const introduction = `# Functions

<!-- Generated from the declarations by go generate ./internal/function/builtin. DO NOT EDIT. -->

Functions have Spark's names, arguments and results, in SQL and in ` + "`pyspark.sql.functions`" + `. Each example
is what follows ` + "`SELECT`" + `, in the time zone UTC. [Function notes](sql/function-notes.md) lists the limits.
`

// entry is one declaration, with all of its names.
type entry struct {
	doc     string
	example function.Example
}

func reference(r *function.Registry) string {
	sections := map[string][]entry{}
	names := map[entry][]string{}
	for _, name := range r.Names() {
		var e entry
		e.doc, e.example = r.Describe(name)
		if names[e] = append(names[e], code(name)); len(names[e]) == 1 {
			sections[section(r, name)] = append(sections[section(r, name)], e)
		}
	}
	var page strings.Builder
	page.WriteString(introduction)
	for _, title := range []string{"Operators", "Scalar functions", "Aggregates", "Window functions", "Generators"} {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Meaning | Example | Result |\n|---|---|---|---|\n", title)
		for _, e := range sections[title] {
			doc := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`).Replace(e.doc)
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", strings.Join(names[e], ", "), doc, code(e.example.SQL), code(e.example.Want))
		}
	}
	return page.String()
}

func section(r *function.Registry, name string) string {
	switch {
	case r.IsAggregate(name):
		return "Aggregates"
	case r.Window(name) != nil:
		return "Window functions"
	case r.IsGenerator(name):
		return "Generators"
	case name[0] < 'a' || name[0] > 'z' || strings.Contains(name, " "):
		return "Operators"
	}
	return "Scalar functions"
}

// code sets text as code in a table's cell, with a break for each line's end.
func code(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "|", `\|`), "\n")
	for i, line := range lines {
		if strings.Contains(line, "`") {
			lines[i] = "`` " + line + " ``"
		} else if line != "" {
			lines[i] = "`" + line + "`"
		}
	}
	return strings.Join(lines, "<br>")
}
