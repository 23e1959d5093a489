package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// input is a file, which becomes one segment.
type input struct {
	store.Entry
	in       folder
	sequence int
}

// keyPath is the path of the file's URI.
func (i input) keyPath() string { return i.in.uri(i.Path).Path }

// creation is the step of a job that builds segments.
type creation struct {
	*run
	schemaText []byte
	userConf   map[string]string // the session's, before it was set for Pinot's functions
	recipe     *recipe
	namer      *namer
	stage      commit.Stage
	account    *memory.Account
	active     atomic.Int32 // the files being built

	mutex   sync.Mutex
	named   map[string]input // by the names of their segments
	claimed []claimed
}

// create builds and publishes the segments, and returns their tars.
func (r *run) create(ctx context.Context) (tars []store.Entry, err error) {
	c := &creation{run: r, named: map[string]input{}, userConf: r.session.Conf.All()}
	if c.schemaText, err = c.fetch(ctx, c.Table.Schema, "/schema"); err != nil {
		return nil, err
	} else if err := c.configure(); err != nil {
		return nil, err
	}
	inputs, err := c.findInputs(ctx)
	if err != nil {
		return nil, err
	} else if r.DryRun {
		return nil, c.rehearse(ctx, inputs)
	}
	if c.stage, err = commit.Begin(ctx, commit.Request{Store: r.output.store, Target: r.output.path, Mode: ast.Append}); err != nil {
		return nil, codec.Labelled(err, file.ErrWrite, r.Output)
	}
	defer c.stage.Close()
	c.account = r.Engine.Memory.Open("Building a Pinot segment")
	defer c.account.Release()
	if err := c.buildAll(ctx, inputs); err != nil {
		return nil, err
	} else if err := c.stage.Publish(); err != nil {
		return nil, codec.Labelled(err, file.ErrWrite, r.Output)
	}
	slices.SortFunc(c.claimed, func(a, b claimed) int { return strings.Compare(a.Note, b.Note) })
	for _, segment := range c.claimed {
		r.Reporter.say("%s", segment.Note)
		tars = append(tars, store.Entry{Path: segment.Tar})
	}
	slices.SortFunc(tars, func(a, b store.Entry) int { return strings.Compare(a.Path, b.Path) })
	return tars, nil
}

func (c *creation) configure() error {
	reader, err := newReader(c.Reader, c.storeOptions)
	if err != nil {
		return err
	}
	schema, err := pinot.ParseSchema(c.schemaText)
	if err != nil {
		return err
	}
	if c.recipe, err = newRecipe(schema, c.config, reader, c.settings); err != nil {
		return err
	}
	for key, value := range map[string]string{
		"spark.sql.caseSensitive": "true", "spark.sql.session.timeZone": "UTC", "spark.sql.jsonGenerator.ignoreNullFields": "false",
		"spark.sql.ansi.enabled": strconv.FormatBool(!c.recipe.lenient),
	} {
		if err := c.session.Conf.Set(key, value); err != nil {
			return err
		}
	}
	if index := c.config.Index; (len(index.StarTreeIndexConfigs) > 0 || bool(index.EnableDefaultStarTree)) && !bool(index.EnableDynamicStarTreeCreation) {
		c.Reporter.say("Note: the segments get their star-tree only if the table sets tableIndexConfig.enableDynamicStarTreeCreation.")
	}
	c.namer, err = newNamer(c.Names, c.config, c.recipe.spec)
	return err
}

func (c *creation) findInputs(ctx context.Context) (inputs []input, err error) {
	in, err := c.locate(c.Input)
	if err != nil {
		return nil, err
	}
	files, err := in.list(ctx, c.Recursive)
	if err == nil {
		files, err = in.keep(files, c.Include, true)
	}
	if err == nil {
		files, err = in.keep(files, c.Exclude, false)
	}
	earlier := map[string]int{}
	for _, entry := range files {
		parent, name := path.Split(entry.Path)
		switch {
		case name[0] == '.' || name == "_SUCCESS", strings.HasPrefix(parent, c.output.path+"/") && strings.HasSuffix(name, segment.Extension):
			continue
		case name[0] == '_' || strings.HasSuffix(name, "._COPYING_"):
			return nil, invalid("%s has the name of a file that is not data. Rename it, or leave it out with excludeFileNamePattern", in.location(entry.Path))
		case c.namer.on("use.global.directory.sequence.id"):
			parent = ""
		}
		inputs = append(inputs, input{entry, in, earlier[parent]})
		earlier[parent]++
	}
	if err == nil && len(inputs) == 0 {
		err = invalid("no file in %s matches. A pattern covers the whole path, as in glob:**/*.csv", in.location(in.path))
	}
	return inputs, err
}

// prepare returns the query of a file's rows, or nil if the file is empty.
func (c *creation) prepare(ctx context.Context, in input) (*session.Prepared, error) {
	if in.Size == 0 && (c.recipe.reader.format == "csv" || c.recipe.reader.format == "json") {
		return nil, nil
	}
	read := c.recipe.reader.read(in.in.location(in.Path), c.recipe.fields)
	records, err := c.session.Prepare(ctx, &ast.Query{Relation: read})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(records.Schema, func(f types.Field) bool { return slices.Contains(c.recipe.fields, f.Name) }) {
		return nil, invalid("it has none of the table's columns, but %.200q. Check their letter case, and the delimiter and header of CSV", records.Schema.Names())
	}
	if name := c.recipe.reader.repeated(records.Schema, c.recipe.fields); name != "" {
		return nil, invalid("its header has %s more than once. Name its fields with recordReaderSpec.configs.header and skipHeader", name)
	}
	units, err := c.recipe.reader.timeUnits(ctx, in)
	if err != nil {
		return nil, err
	}
	read.Schema = records.Schema
	query, err := c.recipe.query(read, records.Schema, units)
	if err != nil {
		return nil, err
	}
	return c.session.Prepare(ctx, query)
}

func (c *creation) newBuilder(rows *session.Prepared) (*segment.Builder, error) {
	inputs := c.recipe.noInputs()
	for i := 0; rows != nil && i < len(inputs); i++ {
		inputs[i] = rows.Schema[i].Type
	}
	return segment.NewBuilder(c.recipe.spec, inputs)
}

// about adds a file's name to an error.
func about(in input, err error) error {
	if labelled, ok := errors.AsType[*sqlerr.Error](err); ok && !strings.Contains(labelled.Message, in.Path) {
		named := *labelled
		named.Message, named.Span = in.in.location(in.Path)+": "+labelled.Message, sqlerr.Span{}
		return &named
	}
	return err
}

func (c *creation) rehearse(ctx context.Context, inputs []input) error {
	for _, in := range inputs {
		rows, err := c.prepare(ctx, in)
		if err == nil {
			_, err = c.newBuilder(rows)
		}
		if err != nil {
			return about(in, err)
		}
		c.Reporter.say("Would build a segment from %s (%s) in %s", in.in.location(in.Path), memory.Format(in.Size),
			c.output.location(path.Join(c.output.path, path.Dir(in.in.relative(in.Path)))))
	}
	return nil
}

// buildAll builds several files at once, and then one at a time those that had too little memory.
func (c *creation) buildAll(ctx context.Context, inputs []input) error {
	var total int64
	for _, in := range inputs {
		total += in.Size
	}
	defer c.Reporter.begin("Building", total)()
	if c.usesCluster(total) {
		return c.buildOnCluster(ctx, inputs)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for workers := min(c.Threads, len(inputs), cmp.Or(max(c.Parallelism, 0), c.Threads)); len(inputs) > 0; workers = 1 {
		var postponed []input
		err := codec.InParallel(ctx, workers, len(inputs), func(i int) error {
			err := c.build(ctx, inputs[i], workers == 1)
			if err != nil && workers > 1 && sqlerr.Of(err).Name == "MEMORY_LIMIT_EXCEEDED" {
				c.mutex.Lock()
				defer c.mutex.Unlock()
				postponed, err = append(postponed, inputs[i]), nil
			} else if err != nil {
				cancel(about(inputs[i], err))
			}
			return err
		})
		if inputs = postponed; err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

func (c *creation) threads() int { return max(1, c.Threads/int(c.active.Load())) }

// build makes a file's segment. If it has the memory to itself and that is too little, it reads the
// file several times, for some columns each time: several segments would have other names than
// Pinot gives, and a run with another limit would add their rows to the table again.
func (c *creation) build(ctx context.Context, in input, alone bool) error {
	c.active.Add(1)
	defer c.active.Add(-1)
	rows, err := c.prepare(ctx, in)
	if err != nil {
		return err
	}
	builder, err := c.newBuilder(rows)
	var charged int64
	defer c.account.Resize(&charged, 0) //nolint:errcheck // giving memory back cannot fail
	scratch := spill.New(c.Engine.SpillFolder())
	defer scratch.Close()
	var built *segment.Segment
	for pass := 0; built == nil && err == nil; pass++ {
		if rows != nil {
			err = rows.Run(ctx, func(batch *vector.Batch) error {
				if pass == 0 {
					c.Reporter.rows.Add(int64(batch.Len))
				}
				return cmp.Or(builder.Add(ctx, batch, c.threads()), c.charge(builder, &charged, alone))
			})
		}
		if err == nil && builder.Rows() == 0 && c.FailOnEmpty {
			err = invalid("it gives no rows, and failOnEmptySegment is set")
		} else if err == nil {
			built, err = builder.NextPass(ctx, c.threads(), scratch)
		}
		if built == nil && err == nil {
			err = c.account.Resize(&charged, 0)
		}
	}
	if err != nil {
		return err
	}
	built.Custom = map[string]string{inputProperty: strings.ReplaceAll(in.in.uri(in.Path).String(), ",", "%2C")}
	defer c.Reporter.done.Add(in.Size)
	return c.save(ctx, in, built)
}

// charge reserves the builder's memory, and leaves some of the limit for reading the file.
func (c *creation) charge(builder *segment.Builder, charged *int64, mayPutOff bool) error {
	for {
		size := builder.Size()
		err := c.account.Resize(charged, size)
		if err == nil && size <= c.Engine.Memory.Limit()/8*7 || !mayPutOff || !builder.PutOff() {
			return err
		}
	}
}

// inputProperty is the custom metadata that names a segment's input file.
const inputProperty = "input.data.file.uri"

func (c *creation) save(ctx context.Context, in input, built *segment.Segment) error {
	name, err := c.namer.name(in, built.Time)
	if err != nil {
		return err
	}
	stem := path.Join(path.Dir(in.in.relative(in.Path)), url.QueryEscape(name))
	tar := path.Join(c.output.path, stem+segment.Extension)
	exists, err := store.Exists(ctx, c.output.store, tar)
	if err != nil {
		return err
	}
	note, keeps := fmt.Sprintf("Built %s: %d rows", c.output.location(tar), built.Rows), exists && !c.Overwrite
	if keeps {
		note = "Kept " + c.output.location(tar) + ", because overwriteOutput is not set"
	}
	if err := c.claim(in, name, tar, note); err != nil || keeps {
		return err
	}
	err = c.stageFile(stem+segment.Extension, func(w io.Writer) error { return built.Write(w, name, c.threads()) })
	if err == nil && c.MetadataTar {
		err = c.stageFile(stem+segment.MetadataExtension, func(w io.Writer) error { return built.WriteMetadata(w, name) })
	}
	return codec.Labelled(err, file.ErrWrite, c.output.location(tar))
}

// claim refuses a name under which one file's rows would replace another's.
func (c *creation) claim(in input, name, tar, note string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if other, taken := c.named[name]; taken {
		return invalid("its segment would replace that of %s, as both are called %s. Set use.global.directory.sequence.id "+
			"in segmentNameGeneratorSpec.configs, or choose other names", other.in.location(other.Path), name)
	}
	c.named[name], c.claimed = in, append(c.claimed, claimed{sharedInput{in.Entry, in.sequence}, name, tar, note})
	return nil
}

func (c *creation) stageFile(name string, write func(io.Writer) error) error {
	staged, err := c.stage.Append(name)
	if err == nil {
		err = cmp.Or(write(staged), staged.Close())
	}
	if err != nil {
		return err
	}
	return c.stage.Finish(name)
}
