package main

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/python"
)

// job is what python/firesteel/submit.py needs, beside the script and its arguments.
type job struct {
	Command  []string `json:"command"` // this binary, and its server's flags
	Modules  []string `json:"modules"`
	Files    []string `json:"files"`
	Archives []string `json:"archives"`
}

func submitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit [flags] SCRIPT [ARGS...]",
		Short: "Run a PySpark script against a private server",
		Long: "Run a PySpark script against a private server, which ends with it.\n" +
			"The interpreter is PYSPARK_PYTHON, or the one installed with this command, or python3.\n" +
			"The flags of spark-submit that size or place a JVM are accepted, and have no effect.",
		Args:                  cobra.MinimumNArgs(1),
		DisableFlagsInUseLine: true,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the script is the script's
	options, j := clusterFlags(cmd), job{}
	flags.StringSliceVar(&j.Modules, "py-files", nil, "let the job and its UDFs import these .py and .zip `FILES`")
	flags.StringSliceVar(&j.Files, "files", nil, "give the job and its UDFs these `FILES`, through SparkFiles")
	flags.StringSliceVar(&j.Archives, "archives", nil, "unpack these `FILES` in the folder where UDFs run")
	tokenFile := flags.String("token-file", "", "read the token of the server and its web UI from `FILE` (default: a new one)")
	spark, ui := sparkSubmitFlags(cmd), uiFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := spark.apply(options.Conf, args[0]); err != nil {
			return err
		}
		binary, err := os.Executable()
		if err != nil {
			return err
		}
		j.Command = slices.Concat([]string{binary, "--ui=" + *ui}, serverFlags(options), handOverCluster(cmd, options))
		if *tokenFile != "" {
			path, err := filepath.Abs(*tokenFile) // the script may change its folder
			if err != nil {
				return err
			}
			j.Command = append(j.Command, "--token-file="+path)
		}
		// With this, PySpark 4.3 says which line of the script asks for each query.
		const sendStack = "SPARK_CONNECT_DEBUG_CLIENT_CALL_STACK"
		if *ui != uiOff && os.Getenv(sendStack) == "" {
			if err := os.Setenv(sendStack, "true"); err != nil {
				return err
			}
		}
		return j.become(interpreter(binary), args)
	}
	return cmd
}

func serverFlags(options *session.Options) (flags []string) {
	if options.Threads > 0 {
		flags = append(flags, fmt.Sprint("--threads=", options.Threads))
	}
	if options.MemoryLimit > 0 {
		flags = append(flags, fmt.Sprint("--memory-limit=", options.MemoryLimit))
	}
	if options.Warehouse != "" {
		flags = append(flags, "--warehouse="+options.Warehouse)
	}
	for _, key := range slices.Sorted(maps.Keys(options.Conf)) {
		flags = append(flags, "--conf="+key+"="+options.Conf[key])
	}
	return flags
}

// interpreter prefers the Python of the environment that holds binary, if that has
// PySpark, so that the environment need not be activated.
func interpreter(binary string) string {
	chosen, bin := os.Getenv("PYSPARK_PYTHON"), filepath.Dir(binary)
	found, _ := fs.Glob(os.DirFS(filepath.Dir(bin)), "lib/python3*/site-packages/pyspark") // the pattern is valid
	beside, err := exec.LookPath(filepath.Join(bin, "python3"))
	if err != nil || len(found) == 0 {
		beside = ""
	}
	return cmp.Or(chosen, beside, "python3")
}

// become replaces this process with Python, so that signals, the terminal and the
// exit status are the script's own. Python then starts the server.
func (j job) become(interpreter string, args []string) error {
	path, err := exec.LookPath(interpreter)
	if err != nil {
		return fmt.Errorf("%w; set PYSPARK_PYTHON to a Python that has PySpark", err)
	}
	archive, err := packageArchive()
	if err != nil {
		return err
	}
	described, _ := json.Marshal(j) // it holds only text
	if err := os.Setenv("FIRESTEEL_JOB", string(described)); err != nil {
		return err
	}
	program := strings.Join([]string{
		"import sys",
		"sys.version_info >= (3, 10) or sys.exit('firesteel: PySpark needs Python 3.10 or later; set PYSPARK_PYTHON')",
		fmt.Sprintf("sys.path[:] = ['/dev/fd/%d', *filter(None, sys.path)]", archive),
		"from firesteel.submit import main",
		"main()",
	}, "; ")
	pprof.StopCPUProfile() // its timer would outlive this program; the server writes the profile
	return syscall.Exec(path, append([]string{path, "-c", program}, args...), os.Environ())
}

// packageArchive returns a descriptor, which Python inherits, of a zip archive of
// our package. The file has no name, so nothing is left behind.
func packageArchive() (int, error) {
	file, err := os.CreateTemp("", "firesteel-")
	if err != nil {
		return 0, err
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	if err := errors.Join(os.Remove(file.Name()), archive.AddFS(python.Package), archive.Close()); err != nil {
		return 0, err
	}
	return syscall.Dup(int(file.Fd()))
}
