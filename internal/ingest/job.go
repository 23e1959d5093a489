// Package ingest runs Apache Pinot's batch ingestion jobs from their own job files.
//
// Each input file becomes a query, with the table's transforms and filter, whose rows
// go into one segment. A job's segments are staged and then published together, so a
// job that fails or dies leaves the output folder as it was, and can be run again.
package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/firesteel-sql/firesteel/internal/pinot/cluster"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var errJob = sqlerr.Define("PINOT_INVALID_JOB", "22023", sqlerr.IllegalArgument, "The job cannot run: <reason>.")

func invalid(format string, args ...any) error {
	return errJob.New("reason", fmt.Sprintf(format, args...))
}

// Job is a job file. The names of Java classes in it only hint at formats.
type Job struct {
	Framework any    `yaml:"executionFrameworkSpec"`
	Type      string `yaml:"jobType"`

	Input       string `yaml:"inputDirURI"`
	Include     string `yaml:"includeFileNamePattern"`
	Exclude     string `yaml:"excludeFileNamePattern"`
	Recursive   bool   `yaml:"searchRecursively"`
	Output      string `yaml:"outputDirURI"`
	Overwrite   bool   `yaml:"overwriteOutput"`
	CleanUp     bool   `yaml:"cleanUpOutputDir"`
	FailOnEmpty bool   `yaml:"failOnEmptySegment"`
	MetadataTar bool   `yaml:"createMetadataTarGz"`
	Parallelism int    `yaml:"segmentCreationJobParallelism"`

	FileSystems []fileSystemSpec `yaml:"pinotFSSpecs"`
	Reader      readerSpec       `yaml:"recordReaderSpec"`
	Table       tableSpec        `yaml:"tableSpec"`
	Names       nameSpec         `yaml:"segmentNameGeneratorSpec"`
	Clusters    []clusterSpec    `yaml:"pinotClusterSpecs"`
	Push        pushSpec         `yaml:"pushJobSpec"`
	AuthToken   cluster.Secret   `yaml:"authToken"`
	TLS         tlsSpec          `yaml:"tlsSpec"`

	creates  bool   `wire:"-"`
	pushForm string `wire:"-"` // Tar, Uri, Metadata, or "" for no push
}

type fileSystemSpec struct {
	Scheme  string                    `yaml:"scheme"`
	Class   string                    `yaml:"className"`
	Configs map[string]cluster.Secret `yaml:"configs"`
}

type readerSpec struct {
	Format      string            `yaml:"dataFormat"`
	Class       string            `yaml:"className"`
	ConfigClass string            `yaml:"configClassName"`
	Configs     map[string]string `yaml:"configs"`
}

type tableSpec struct {
	Name   string `yaml:"tableName"`
	Schema string `yaml:"schemaURI"`
	Config string `yaml:"tableConfigURI"`
}

type nameSpec struct {
	Type    string            `yaml:"type"`
	Configs map[string]string `yaml:"configs"`
}

type clusterSpec struct {
	Controller string `yaml:"controllerURI"`
}

type pushSpec struct {
	Attempts        int    `yaml:"pushAttempts"`
	Parallelism     int    `yaml:"pushParallelism"`
	RetryMillis     int64  `yaml:"pushRetryIntervalMillis"`
	URIPrefix       string `yaml:"segmentUriPrefix"`
	URISuffix       string `yaml:"segmentUriSuffix"`
	Pattern         string `yaml:"pushFileNamePattern"`
	CopyToDeepStore bool   `yaml:"copyToDeepStoreForMetadataPush"`

	// These only tune how Pinot's own runner sends the same metadata.
	PreferMetadataTar   bool `yaml:"preferMetadataTarGz"`
	Batch               bool `yaml:"batchSegmentUpload"`
	MetadataParallelism int  `yaml:"segmentMetadataGenerationParallelism"`
}

type tlsSpec struct {
	KeyStore           string         `yaml:"keyStorePath"`
	KeyStorePassword   cluster.Secret `yaml:"keyStorePassword"`
	KeyStoreType       string         `yaml:"keyStoreType"`
	TrustStore         string         `yaml:"trustStorePath"`
	TrustStorePassword cluster.Secret `yaml:"trustStorePassword"`
	TrustStoreType     string         `yaml:"trustStoreType"`
	ConnectMillis      int64          `yaml:"connectTimeout"`
	ReadMillis         int64          `yaml:"readTimeout"`
}

// ParseJob reads a job file, in YAML or JSON. lookUp gives the values of its template.
func ParseJob(text string, lookUp func(name string) (string, bool)) (*Job, error) {
	text, err := render(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), lookUp, time.Now())
	if err != nil {
		return nil, err
	}
	j := &Job{Recursive: true, Push: pushSpec{Attempts: 1, RetryMillis: 1000}}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(j); err != nil {
		// The parser quotes the file, which may hold a token.
		return nil, invalid("its file is not valid: %s", regexp.MustCompile("(?s) `.*`| '.*'| (in type|into) ingest\\.\\w+|yaml: (unmarshal errors:\\s*)?").ReplaceAllString(err.Error(), ""))
	}
	steps := regexp.MustCompile(`^Segment(?:(Creation)|(CreationAnd)?(Tar|Uri|Metadata)Push)$`).FindStringSubmatch(j.Type)
	if steps == nil {
		return nil, invalid("its jobType is %q, but must be SegmentCreation, SegmentTarPush, SegmentUriPush, SegmentMetadataPush, "+
			"or a pair such as SegmentCreationAndTarPush", j.Type)
	}
	j.creates, j.pushForm = steps[1]+steps[2] != "", steps[3]
	switch {
	case j.Output == "":
		return nil, invalid("it has no outputDirURI")
	case j.creates && j.Input == "":
		return nil, invalid("it has no inputDirURI")
	case j.Table.Name == "":
		return nil, invalid("it has no tableSpec.tableName")
	case j.pushForm != "" && len(j.Clusters) == 0:
		return nil, invalid("it pushes, but has no pinotClusterSpecs")
	case len(j.Clusters) == 0 && (j.Table.Schema == "" || j.Table.Config == ""):
		return nil, invalid("it needs pinotClusterSpecs, or else tableSpec.schemaURI and tableSpec.tableConfigURI")
	}
	return j, nil
}

// render fills in the placeholders of a Groovy template, but for those in comments.
func render(text string, lookUp func(string) (string, bool), now time.Time) (_ string, err error) {
	const name = `[A-Za-z_]\w*`
	days := map[string]time.Time{"today": now, "yesterday": now.Add(-24 * time.Hour)}
	parts := regexp.MustCompile(`(?m)^[ \t]*#.*$|\\\$|<%|\$\{[^}\n]*\}|\$` + name)
	isName := regexp.MustCompile(`^` + name + `$`)
	return parts.ReplaceAllStringFunc(text, func(part string) string {
		inner := strings.Trim(part, "${} ")
		switch {
		case part == `\$`:
			return "$"
		case strings.HasPrefix(strings.TrimSpace(part), "#"), strings.HasPrefix(inner, "filePathPattern:"):
			return part
		case !isName.MatchString(inner):
			err = cmp.Or(err, error(sqlerr.NotImplemented("Groovy code in a job file. Work the value out beforehand, and pass it with --values")))
			return ""
		}
		if value, ok := lookUp(inner); ok {
			return value
		} else if day, ok := days[inner]; ok {
			return day.UTC().Format(time.DateOnly)
		}
		if !strings.HasPrefix(part, "${") { // it may be the tail of a password
			inner = "NAME"
		}
		line := 1 + strings.Count(text[:strings.Index(text, part)], "\n")
		err = cmp.Or(err, invalid(`line %d needs a value. Pass --values %s=VALUE, or write \$ for a dollar sign`, line, inner))
		return ""
	}), err
}

// s3Options restates the settings of Pinot's S3 file system as those of our store.
func (j *Job) s3Options() (map[string]string, error) {
	names := map[string]string{"accessKey": "access.key", "secretKey": "secret.key", "endpoint": "endpoint", "region": "endpoint.region"}
	options := map[string]string{}
	for _, system := range j.FileSystems {
		for key, value := range system.Configs {
			switch name, known := names[key]; {
			case !strings.HasPrefix(system.Scheme, "s3") || value == "":
			case known:
				options["fs.s3a."+name] = string(value)
			case strings.HasPrefix(key, "fs.s3a."):
				options[key] = string(value)
			case key == "serverSideEncryption", key == "iamRoleBasedAccessEnabled" && value != "false":
				return nil, sqlerr.NotImplemented("the setting %s of Pinot's S3 file system", key)
			}
		}
	}
	return options, nil
}

// hide takes the job's secrets out of an error, in case a server has repeated one.
func (j *Job) hide(err error) error {
	if err == nil {
		return nil
	}
	_, bare, _ := strings.Cut(string(j.AuthToken), " ")
	secrets := []string{string(j.AuthToken), bare, string(j.TLS.KeyStorePassword), string(j.TLS.TrustStorePassword), j.Push.URISuffix}
	for _, system := range j.FileSystems {
		secrets = append(secrets, string(system.Configs["secretKey"]))
	}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 4 })
	hidden := func(text string) string {
		for _, secret := range secrets {
			text = strings.ReplaceAll(text, secret, "***")
		}
		return text
	}
	if hidden(err.Error()) == err.Error() {
		return err
	} else if labelled, ok := errors.AsType[*sqlerr.Error](err); ok {
		return &sqlerr.Error{Condition: labelled.Condition, Message: hidden(labelled.Message)}
	}
	return errors.New(hidden(err.Error()))
}
