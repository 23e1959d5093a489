package types

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

var controlEscapes = strings.NewReplacer(
	"\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// EscapeControls spells out the characters that would break a printed table or tree.
func EscapeControls(text string) string { return controlEscapes.Replace(text) }

// Tree returns s as printSchema shows it, to the given depth if that is positive.
func (s Schema) Tree(depth int) string {
	if depth <= 0 {
		depth = math.MaxInt
	}
	var out strings.Builder
	out.WriteString("root\n")
	writeTree(&out, Struct(s...), " |", depth)
	return out.String()
}

func writeTree(out *strings.Builder, t *Type, prefix string, depth int) {
	if depth == 0 || !t.IsNested() || t.UDT != "" {
		return
	}
	for i, part := range t.Parts() {
		fmt.Fprintf(out, "%s-- %s: %s", prefix, EscapeControls(part.Name), part.Type.treeName())
		switch {
		case t.Kind == KindStruct:
			fmt.Fprintf(out, " (nullable = %t)", part.Nullable)
		case t.Kind == KindArray:
			fmt.Fprintf(out, " (containsNull = %t)", part.Nullable)
		case i == 1:
			fmt.Fprintf(out, " (valueContainsNull = %t)", part.Nullable)
		}
		out.WriteByte('\n')
		writeTree(out, part.Type, prefix+"    |", depth-1)
	}
}

func (t *Type) treeName() string {
	switch {
	case t.UDT != "":
		class := t.UserDefined().PyClass
		return strings.ToLower(class[strings.LastIndexByte(class, '.')+1:])
	case t.IsNested():
		return kindNames[t.Kind]
	case t.Kind == KindGeometry || t.Kind == KindGeography:
		return t.String()
	}
	return t.jsonName()
}

// DDL returns s as a list of columns, such as "a INT NOT NULL,b STRING".
func (s Schema) DDL() string {
	columns := make([]string, len(s))
	for i, f := range s {
		if columns[i] = QuoteIfNeeded(f.Name) + " " + f.Type.SQL(); !f.Nullable {
			columns[i] += " NOT NULL"
		}
		var metadata struct{ Comment *string }
		if json.Unmarshal([]byte(f.Metadata), &metadata) == nil && metadata.Comment != nil {
			columns[i] += " COMMENT '" + strings.ReplaceAll(*metadata.Comment, "'", `\'`) + "'"
		}
	}
	return strings.Join(columns, ",")
}
