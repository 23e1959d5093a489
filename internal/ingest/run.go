package ingest

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"runtime"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/pinot/cluster"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Options says how to run a job.
type Options struct {
	Engine  *session.Engine
	Threads int // 0 for every core
	// DryRun checks the job and says what it would do, but writes and pushes nothing.
	DryRun   bool
	Reporter *Reporter
}

// run is one run of a job.
type run struct {
	*Job
	Options
	session      *session.Session
	settings     *conf.Settings // the user's; the session has those that Pinot's functions need
	storeOptions map[string]string
	clients      []*cluster.Client
	config       *pinot.TableConfig
	configText   []byte
	output       folder
}

// Run runs a job.
func Run(ctx context.Context, job *Job, options Options) (err error) {
	defer func() { err = job.hide(err) }()
	r := &run{Job: job, Options: options, session: options.Engine.NewSession()}
	defer r.session.Close()
	r.Threads, r.settings = cmp.Or(r.Threads, runtime.GOMAXPROCS(0)), r.session.Settings()
	if err := r.connect(ctx); err != nil {
		return err
	}
	if _, err := r.output.keep(nil, r.Push.Pattern, true); err != nil {
		return err
	}
	var tars []store.Entry
	if r.creates {
		tars, err = r.create(ctx)
	} else {
		tars, err = r.output.list(ctx, true)
	}
	if err != nil || r.pushForm == "" {
		return err
	}
	return r.push(ctx, tars)
}

// connect finds the output folder and the table's config.
func (r *run) connect(ctx context.Context) (err error) {
	if r.storeOptions, err = r.s3Options(); err != nil {
		return err
	}
	if r.output, err = r.locate(r.Output); err != nil {
		return err
	}
	for _, spec := range r.Clusters {
		client, err := r.client(spec.Controller)
		if err != nil {
			return err
		}
		r.clients = append(r.clients, client)
	}
	if r.configText, err = r.fetch(ctx, r.Table.Config, ""); err == nil {
		r.config, err = pinot.ParseTableConfig(r.configText)
	}
	return err
}

func (r *run) client(controller string) (*cluster.Client, error) {
	local := func(uri string) string { return strings.TrimPrefix(uri, "file:") }
	return cluster.New(cluster.Options{
		Controller: controller, AuthToken: r.AuthToken,
		Attempts: r.Push.Attempts, RetryInterval: time.Duration(r.Push.RetryMillis) * time.Millisecond,
		Timeout: time.Duration(r.TLS.ConnectMillis+r.TLS.ReadMillis) * time.Millisecond,
		TLS: cluster.Stores{
			KeyStore: local(r.TLS.KeyStore), KeyStorePassword: r.TLS.KeyStorePassword,
			TrustStore: local(r.TLS.TrustStore), TrustStorePassword: r.TLS.TrustStorePassword,
		},
	})
}

// fetch reads a file or a URL. Without one, it asks the first controller about the table.
func (r *run) fetch(ctx context.Context, uri, underTable string) ([]byte, error) {
	if uri == "" {
		return r.clients[0].Fetch(ctx, strings.TrimSuffix(r.clients[0].String(), "/")+"/tables/"+url.PathEscape(r.Table.Name)+underTable)
	}
	if strings.HasPrefix(uri, "http://") || strings.HasPrefix(uri, "https://") {
		client, err := r.client(uri)
		if err != nil {
			return nil, err
		}
		return client.Fetch(ctx, uri)
	}
	at, err := r.locate(uri)
	if err != nil {
		return nil, err
	}
	opened, err := at.store.Open(ctx, at.path)
	if err != nil {
		return nil, codec.Labelled(err, codec.ErrRead, at.location(at.path))
	}
	defer opened.Close()
	text, err := io.ReadAll(io.NewSectionReader(opened, 0, opened.Entry().Size))
	if err == nil {
		text, err = textfile.Decode(text)
	}
	return text, codec.Labelled(err, codec.ErrRead, at.location(at.path))
}
