package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/cluster/spark"
	"github.com/firesteel-sql/firesteel/internal/ingest"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// clusterFlags is [engineFlags] for a command that can use a cluster, which it reaches before it runs.
func clusterFlags(cmd *cobra.Command) *session.Options {
	options, flags := engineFlags(cmd), cmd.Flags()
	var target spark.Options
	flags.StringVar(&target.Address, "cluster", "", "run large queries on the Spark cluster whose Connect server is at `sc://HOST:PORT`")
	flags.StringVar(&target.Binary, "cluster-binary", "", "have its workers run `FILE`, this version for their platform (default: this program)")
	tokenFile := flags.String("cluster-token-file", "", "read its token from `FILE` (default: $FIRESTEEL_CLUSTER_TOKEN)")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if target.Address == "" {
			return nil
		}
		if target.Token = os.Getenv("FIRESTEEL_CLUSTER_TOKEN"); *tokenFile != "" {
			text, err := os.ReadFile(*tokenFile)
			if err != nil {
				return fmt.Errorf("--cluster-token-file: %w", err)
			}
			target.Token = strings.TrimSpace(string(text))
		}
		runner, err := spark.Dial(cmd.Context(), target)
		if err == nil {
			options.Cluster = runner
			cobra.OnFinalize(runner.Close)
		}
		return err
	}
	return options
}

// handOverCluster lets go of the cluster, and returns the flags by which a server takes it up.
func handOverCluster(cmd *cobra.Command, options *session.Options) (flags []string) {
	if options.Cluster == nil {
		return nil
	}
	options.Cluster.Close()
	for _, name := range []string{"cluster-binary", "cluster-token-file"} {
		if cmd.Flag(name).Value.String() != "" {
			path, _ := filepath.Abs(cmd.Flag(name).Value.String()) // it has just been opened; the script may change its folder
			flags = append(flags, "--"+name+"="+path)
		}
	}
	return append(flags, "--cluster="+cmd.Flag("cluster").Value.String())
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker ARTIFACTS",
		Short:  "Do one task of a query, for a Spark executor",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			host := &cluster.Host{Kinds: ingest.Kinds(), Starting: func(memory int64) { fitCollector(memory, 0) }}
			host.SpillFolder, _, _ = strings.Cut(os.Getenv("SPARK_LOCAL_DIRS"), ",")
			return spark.Work(host, args[0], os.Stdin, os.Stdout)
		},
	}
}
