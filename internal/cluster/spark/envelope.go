package spark

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"os"
	"regexp"
	"runtime/debug"

	"github.com/klauspost/compress/s2"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/python"
)

// The artifacts of a session.
const (
	binaryFile = "firesteel"
	keyFile    = "firesteel.key"
)

// sealer encrypts what Spark might print: a stage, which may hold credentials, and a task's
// error. Its key travels as an artifact, which Spark never prints.
type sealer struct{ cipher.AEAD }

func newSealer(key []byte) (sealer, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{gcm}, err
}

// seal binds the data to this build, since only the same one can read a stage.
func (s sealer) seal(data []byte) []byte { return s.Seal(nil, nil, s2.Encode(nil, data), build()) }

var errBuild = sqlerr.Define("CLUSTER_WRONG_BINARY", "0A000", sqlerr.General, "The cluster's workers cannot run <binary>: <reason>.")

func (s sealer) open(sealed []byte) ([]byte, error) {
	data, err := s.Open(nil, nil, sealed, build())
	if err != nil {
		return nil, errBuild.New("binary", "the file of --cluster-binary", "reason", "it is not the coordinator's version of Firesteel")
	}
	return s2.Decode(nil, data)
}

func build() []byte {
	id := python.Version()
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				id += setting.Value
			}
		}
	}
	return []byte(id)
}

// envelope is a stage as its tasks get it.
type envelope struct {
	Artifact string // if not "", the file that holds the real envelope

	Work   []byte
	Shares [][]byte
	Env    map[string]string
}

// storageEnv returns the variables that tell this process how to reach S3, so that tasks see the same.
func storageEnv() map[string]string {
	env := map[string]string{}
	for _, name := range []string{"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	if os.Getenv("AWS_ACCESS_KEY_ID") != "" {
		for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
			env[name] = os.Getenv(name)
		}
	}
	return env
}

// describe returns the text of the exception by which a task fails.
func (s sealer) describe(err error) string {
	e := sqlerr.Of(err)
	if e.Name == errBuild.Name { // the coordinator could not open it
		return e.Error()
	}
	return "[" + e.Name + "] firesteel-error:" + base64.StdEncoding.EncodeToString(s.seal(cluster.MarshalError(err))) + ";"
}

// errorIn returns the task's error that a message holds, or nil.
func (s sealer) errorIn(message string) error {
	if found := regexp.MustCompile(`firesteel-error:([\w+/=]+);`).FindStringSubmatch(message); found != nil {
		sealed, _ := base64.StdEncoding.DecodeString(found[1]) // what is damaged does not open
		if data, err := s.open(sealed); err == nil {
			return cluster.UnmarshalError(data)
		}
	}
	if regexp.MustCompile(`\[` + errBuild.Name + `\]`).MatchString(message) {
		_, err := s.open(nil)
		return err
	}
	return nil
}
