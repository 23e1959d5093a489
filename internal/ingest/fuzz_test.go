package ingest

import (
	"os"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/pinot"
)

func FuzzJob(f *testing.F) {
	f.Add(`jobType: SegmentCreationAndTarPush
inputDirURI: '${home}/in/$today'
outputDirURI: &out out # ${unset}
includeFileNamePattern: 'glob:**/*.{csv,[a-c]?}'
pinotFSSpecs: [{scheme: s3, className: S3PinotFS, configs: {region: *out}}]
recordReaderSpec: {dataFormat: csv, configs: {delimiter: ';'}}
tableSpec: {tableName: t, schemaURI: s.json, tableConfigURI: t.json}
segmentNameGeneratorSpec: {type: inputFile, configs: {file.path.pattern: '.+/(.+)', segment.name.template: 'f_\${filePathPattern:\1}'}}
pinotClusterSpecs:
  - controllerURI: c
pushJobSpec: {pushAttempts: 2}`)
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Check(t, func() error {
			job, err := ParseJob(text, func(name string) (string, bool) { return "v", name == "home" })
			if err == nil {
				_, _ = job.s3Options()
				_, _ = wholeMatcher(globToRegex(job.Include))
				_, err = nameAfterFile("a/b.csv", job.Names.Configs["file.path.pattern"], job.Names.Configs["segment.name.template"])
			}
			return err
		})
	})
}

// FuzzTable reads Pinot's schema and table config, and the transform in that.
func FuzzTable(f *testing.F) {
	const schema = `{"schemaName":"t","dimensionFieldSpecs":[{"name":"s","dataType":"STRING","maxLength":9,"singleValueField":false}],
"metricFieldSpecs":[{"name":"m","dataType":"BIG_DECIMAL","defaultNullValue":1.5}],
"dateTimeFieldSpecs":[{"name":"t","dataType":"LONG","format":"1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(UTC)","granularity":"1:DAYS"}]}`
	const config = `{"tableName":"t","tableType":"OFFLINE","segmentsConfig":{"timeColumnName":"t"},
"tableIndexConfig":{"noDictionaryColumns":["m"],"segmentPartitionConfig":{"columnPartitionMap":{"t":{"functionName":"Murmur","numPartitions":"4"}}}},
"fieldConfigList":[{"name":"m","encodingType":"RAW","compressionCodec":"LZ4"}]}`
	for line := range strings.Lines(string(must(os.ReadFile("testdata/functions.tsv")))) {
		transform, _, _ := strings.Cut(line, "\t")
		f.Add(schema, config, transform)
	}
	f.Fuzz(func(t *testing.T, schemaText, configText, transform string) {
		fuzztest.Check(t, func() error {
			_, _ = pinot.ParseTableConfigs([]byte(configText))
			schema, err := pinot.ParseSchema([]byte(schemaText))
			if err != nil {
				return err
			}
			config, err := pinot.ParseTableConfig([]byte(configText))
			if err == nil {
				config.Ingestion.FilterConfig.FilterFunction = transform
				_, err = newRecipe(schema, config, &reader{format: "csv"}, conf.Default())
			}
			return err
		})
	})
}
