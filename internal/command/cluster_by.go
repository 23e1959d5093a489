package command

import (
	"encoding/json"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// clusteringKey is the property that holds CLUSTER BY. As in Spark, it does not change how files are written.
const clusteringKey = "clusteringColumns"

var (
	errClusterColumn  = legacy("3060", "Couldn't find column <i> in:\n<schema>")
	errClusterDiffers = analysis("CLUSTERING_COLUMNS_MISMATCH", "42P10",
		"The table <tableName> is clustered by [<existingClusteringString>], not by [<specifiedClusteringString>].")
)

// clustering returns a table's clustering columns, each as a path of fields. ok tells none from no clause.
func clustering(t *catalog.Table) (paths [][]string, ok bool) {
	err := json.Unmarshal([]byte(t.Properties[clusteringKey]), &paths)
	return paths, err == nil
}

// nestedField returns the field at a path, and that path as the schema spells it.
func (r *Runner) nestedField(schema types.Schema, path []string) (field types.Field, spelled []string, err error) {
	for _, name := range path {
		at := r.column(schema, name)
		if at < 0 {
			return field, nil, errClusterColumn.New("i", strings.Join(path, "."), "schema", schema.Tree(0))
		}
		field, spelled = schema[at], append(spelled, schema[at].Name)
		schema = field.Type.Fields
	}
	return field, spelled, nil
}

func (r *Runner) setClustering(t *catalog.Table, paths [][]string) error {
	spelled, seen := make([][]string, len(paths)), map[string]bool{}
	for i, path := range paths {
		var err error
		if _, spelled[i], err = r.nestedField(t.Columns(), path); err != nil {
			return err
		}
		name := types.QuoteName(spelled[i]...)
		if seen[name] {
			return types.ErrColumnExists.New("columnName", name)
		}
		seen[name] = true
	}
	text, _ := json.Marshal(spelled) // strings always encode
	t.Properties = changed(t.Properties, map[string]string{clusteringKey: string(text)}, nil)
	return nil
}

func (r *Runner) checkSameClustering(t *catalog.Table, paths [][]string) error {
	existing, _ := clustering(t)
	given, own := strings.Join(clusteringNames(paths), ", "), strings.Join(clusteringNames(existing), ", ")
	if r.sameName(given, own) {
		return nil
	}
	return errClusterDiffers.New("tableName", t.Dotted(), "specifiedClusteringString", given, "existingClusteringString", own)
}

func clusteringNames(paths [][]string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = identifiers(path, ".")
	}
	return names
}

func (r *Runner) describeClustering(t *catalog.Table) []Row {
	paths, ok := clustering(t)
	if !ok {
		return nil
	}
	rows := []Row{{"# Clustering Information", "", ""}, {"# col_name", "data_type", "comment"}}
	for _, path := range paths {
		if field, _, err := r.nestedField(t.Columns(), path); err == nil && len(path) > 0 {
			rows = append(rows, Row{identifiers(path, "."), field.Type.String(), comment(field)})
		}
	}
	return rows
}
