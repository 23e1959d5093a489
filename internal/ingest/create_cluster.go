package ingest

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Kinds returns those that a [cluster.Host] needs to build a job's segments.
func Kinds() []any { return []any{new(building), new(sharedFolder)} }

// building is the work of the tasks that build a job's segments. A share is some inputs.
type building struct {
	Job            *Job
	Config, Schema []byte
	Conf           map[string]string
	Input          string
	Stage          commit.Ticket
}

type sharedInput struct {
	store.Entry
	Sequence int
}

// claimed is a segment that has been built, and what to report once it is published.
type claimed struct {
	Input           sharedInput
	Name, Tar, Note string
}

type built struct {
	Segments []claimed
	Staged   commit.Receipt
	Rows     int64
}

// usesCluster reports whether there is one, and enough for it to do.
func (c *creation) usesCluster(bytes int64) bool {
	const expansion = 4 // from a file's size to that of its rows
	return c.Engine.Cluster != nil && (cluster.IsForced(c.session.Conf) || bytes*expansion >= cluster.MinBytes(c.session.Conf))
}

// buildOnCluster is [creation.buildAll] in tasks, each of which builds some of the files in turn.
func (c *creation) buildOnCluster(ctx context.Context, inputs []input) error {
	const tasksPerSlot = 4
	in, workers := inputs[0].in, c.Engine.Cluster
	work := &building{
		Job: c.forTasks(), Config: c.configText, Schema: c.schemaText, Conf: c.userConf,
		Input: in.uri(in.path).String(), Stage: c.stage.Ticket(),
	}
	read := &sharedFolder{Location: in.location(inputs[0].Path), Options: c.storeOptions, Settings: c.settings}
	written := &sharedFolder{c.output.location(c.output.path), c.storeOptions, c.settings, &work.Stage}
	err := workers.Check(ctx, c.session.Conf, map[string]cluster.Path{c.Input: read}, map[string]cluster.Path{c.Output: written})
	if err != nil {
		return err
	}
	capacity, err := workers.Capacity(ctx, c.session.Conf)
	if err != nil {
		return err
	}
	var shares []any
	for some := range slices.Chunk(inputs, 1+(len(inputs)-1)/(capacity.Slots*tasksPerSlot)) {
		share := make([]sharedInput, len(some))
		for i, in := range some {
			share[i] = sharedInput{in.Entry, in.sequence}
		}
		shares = append(shares, &share)
	}
	return cluster.Map(ctx, workers, c.session.Conf, work, shares, func(b *built) error {
		for _, s := range b.Segments {
			from := input{s.Input.Entry, in, s.Input.Sequence}
			if err := c.claim(from, s.Name, s.Tar, s.Note); err != nil {
				return about(from, err)
			}
			c.Reporter.done.Add(from.Size)
		}
		c.Reporter.rows.Add(b.Rows)
		return codec.Labelled(c.stage.Accept(b.Staged), file.ErrWrite, c.Output)
	})
}

// forTasks returns the job less what concerns Pinot's own cluster, and with an absolute output.
func (c *creation) forTasks() *Job {
	job := *c.Job
	job.Framework, job.Clusters, job.AuthToken, job.TLS, job.Table = nil, nil, "", tlsSpec{}, tableSpec{Name: job.Table.Name}
	job.Output = c.output.uri(c.output.path).String()
	return &job
}

func (b *building) Do(ctx context.Context, t *cluster.Task) error {
	b.Conf["spark.local.dir"] = t.SpillFolder
	engine, err := session.NewEngine(session.Options{Threads: 1, MemoryLimit: t.Memory.Limit(), Conf: b.Conf})
	if err != nil {
		return err
	}
	r := &run{Job: b.Job, Options: Options{Engine: engine, Threads: 1, Reporter: &Reporter{Lines: io.Discard}}, session: engine.NewSession()}
	defer r.session.Close()
	c := &creation{run: r, named: map[string]input{}, schemaText: b.Schema}
	inputs, err := b.join(ctx, t, c)
	if err != nil {
		return err
	}
	defer c.stage.Close()
	c.account = engine.Memory.Open("Building a Pinot segment")
	if err := c.buildAll(ctx, inputs); err != nil {
		return err
	}
	report := built{Segments: c.claimed, Rows: c.Reporter.rows.Load()}
	if report.Staged, err = c.stage.HandOver(); err != nil {
		return codec.Labelled(err, file.ErrWrite, c.Output)
	}
	return t.Report(&report)
}

// join sets up a task's creation as the coordinator's is, and returns its inputs.
func (b *building) join(ctx context.Context, t *cluster.Task, c *creation) (inputs []input, err error) {
	c.settings = c.session.Settings()
	if c.storeOptions, err = c.s3Options(); err != nil {
		return nil, err
	}
	var share []sharedInput
	in, inErr := c.locate(b.Input)
	if c.output, err = c.locate(c.Output); err == nil {
		c.config, err = pinot.ParseTableConfig(b.Config)
	}
	if err := cmp.Or(err, inErr, t.Share(&share)); err != nil {
		return nil, err
	} else if err := c.configure(); err != nil {
		return nil, err
	}
	for _, shared := range share {
		inputs = append(inputs, input{shared.Entry, in, shared.Sequence})
	}
	c.stage, err = b.Stage.Join(ctx, c.output.store)
	return inputs, codec.Labelled(err, file.ErrWrite, c.Output)
}

// sharedFolder is a [cluster.Path]: an input, or with Stage the output.
type sharedFolder struct {
	Location string
	Options  map[string]string
	Settings *conf.Settings
	Stage    *commit.Ticket
}

func (f *sharedFolder) Check(ctx context.Context) error {
	s, at, err := file.Locate(f.Location, f.Options, f.Settings)
	if err != nil {
		return err
	} else if f.Stage != nil {
		return f.Stage.Check(ctx, s)
	}
	_, err = s.Stat(ctx, path.Clean(at))
	return err
}
