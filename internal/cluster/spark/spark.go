// Package spark runs jobs on a stock Spark cluster, as a client of its Connect server.
//
// A job becomes one DataFrame of blocks and their targets. Each stage is a mapInArrow, whose
// function (task.py) starts this same binary, an artifact of the session, as a worker. Between
// stages stands repartitionById. So Spark schedules, shuffles, retries and scales, and sees no row.
package spark

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var (
	errAddress = sqlerr.Define("CLUSTER_INVALID_ADDRESS", "22023", sqlerr.IllegalArgument,
		"The cluster's address must be like sc://HOST:PORT or sc://HOST:PORT/;use_ssl=true, and its token must come from --cluster-token-file or FIRESTEEL_CLUSTER_TOKEN.")
	errUnreachable = sqlerr.Define("CLUSTER_UNREACHABLE", "08001", sqlerr.General, "Cannot use the Spark Connect server at <address>: <reason>.")
	errJob         = sqlerr.Define("CLUSTER_JOB_FAILED", "58000", sqlerr.General, "The cluster at <address> could not finish the job: <reason>")
)

// Options says how to reach a cluster.
type Options struct {
	Address string // Spark's connection string, without a token
	Token   string
	Binary  string // the build of Firesteel that workers run; "" for this one
}

// Runner is a [cluster.Runner].
type Runner struct {
	host, user string
	headers    []string // keys and values in turn
	binary     *os.File
	conn       *grpc.ClientConn
	client     pb.SparkConnectServiceClient

	turn    chan struct{} // holds an item while session is read or replaced
	session *session
}

// Dial returns a runner, once the server has answered. It sends the binary only when a job needs it.
func Dial(ctx context.Context, options Options) (*Runner, error) {
	r := &Runner{user: "firesteel", turn: make(chan struct{}, 1)}
	transport, err := r.parse(options)
	if err != nil {
		return nil, err
	}
	self, _ := os.Executable() // without it, opening fails
	if r.binary, err = os.Open(cmp.Or(options.Binary, self)); err != nil {
		return nil, errBuild.New("binary", options.Binary, "reason", err.Error())
	}
	const mostBytes = 1 << 30
	r.conn, err = grpc.NewClient(r.host, grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(mostBytes)))
	if err != nil {
		r.binary.Close()
		return nil, errUnreachable.New("address", r.host, "reason", err.Error())
	}
	r.client = pb.NewSparkConnectServiceClient(r.conn)
	if r.session, err = r.newSession(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// parse reads a connection string. As for PySpark, unknown parameters are headers, and a token
// needs TLS beyond this machine.
func (r *Runner) parse(options Options) (credentials.TransportCredentials, error) {
	address, parameters, _ := strings.Cut(options.Address, "/;")
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errAddress.New()
	}
	r.host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "15002"))
	secure := false
	if options.Token != "" {
		r.headers = []string{"authorization", "Bearer " + options.Token}
		secure = u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
	}
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		key, value, ok := strings.Cut(parameter, "=")
		if value, err = url.PathUnescape(value); !ok || err != nil || key == "token" || key == "session_id" {
			return nil, errAddress.New()
		}
		switch key {
		case "use_ssl":
			secure = secure || strings.EqualFold(value, "true")
		case "user_id":
			r.user = value
		default:
			r.headers = append(r.headers, key, value)
		}
	}
	if secure {
		return credentials.NewTLS(new(tls.Config)), nil
	}
	return insecure.NewCredentials(), nil
}

// Close releases the session, so that Spark deletes its artifacts.
func (r *Runner) Close() {
	if r.session != nil {
		r.session.release()
	}
	r.conn.Close()
	r.binary.Close()
}

// ready returns a session that can run jobs, and is not stale.
func (r *Runner) ready(ctx context.Context, stale *session) (_ *session, err error) {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for attempt := 0; ; attempt++ {
		if r.session == stale {
			fresh, err := r.newSession(ctx)
			if err != nil {
				return nil, err
			}
			stale.release()
			r.session = fresh
		}
		if err = r.session.prepare(ctx); !errors.Is(err, errExpired) || attempt > 0 {
			return r.session, err
		}
		stale = r.session
	}
}

// Capacity implements [cluster.Runner].
func (r *Runner) Capacity(ctx context.Context) (distribute.Capacity, error) {
	s, err := r.ready(ctx, nil)
	if err != nil {
		return distribute.Capacity{}, err
	}
	return s.capacity, nil
}

// Run implements [cluster.Runner]. Spark ends idle sessions, so it may start another.
func (r *Runner) Run(ctx context.Context, job cluster.Job, receive func(block []byte) error) error {
	s, err := r.ready(ctx, nil)
	if err != nil {
		return err
	}
	if err = s.run(ctx, job, receive); errors.Is(err, errExpired) {
		if s, err = r.ready(ctx, s); err == nil {
			err = s.run(ctx, job, receive)
		}
	}
	return err
}

// patience is how long the server may take over a call that starts no task.
const patience = 30 * time.Second
