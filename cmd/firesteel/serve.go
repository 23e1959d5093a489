package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/connect"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// drainTime is under the 30 seconds after which Kubernetes kills a process.
const drainTime = 25 * time.Second

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve Spark Connect, for PySpark",
		Long: "Serve Spark Connect. The first line of standard output is the URL for clients.\n" +
			"It holds a token, which is random unless --token-file or FIRESTEEL_TOKEN gives one.",
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("listen", "localhost:15002", "listen on `HOST:PORT`; port 0 picks a free one")
	readAccess := accessFlags(cmd)
	private := cmd.Flags().Bool("private", false, "log only errors, and stop when standard input ends or gives anything")
	options, ui := clusterFlags(cmd), uiFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		access, err := readAccess()
		if err != nil {
			return err
		}
		ctx := untilSignal()
		level, released := slog.LevelInfo, make(chan struct{})
		if *private {
			level = slog.LevelError
			go func() {
				_, _ = os.Stdin.Read(make([]byte, 1)) // whatever comes of it, the owner is done
				close(released)
			}()
		}
		s, err := startServer(*options, *address, access, level)
		if err != nil {
			return err
		}
		defer s.Stop()
		if *private && !cmd.Flags().Changed("ui") {
			*ui = uiOff
		}
		stopUI, err := serveUI(*ui, s.engine, s.Clients, access)
		if err != nil {
			return err
		}
		defer stopUI()
		if *private {
			yieldUIOnSignal(stopUI)
		}
		fmt.Println(s.url)
		go returnMemoryWhenIdle(ctx, &s.engine.Activity)
		select {
		case <-ctx.Done():
			if context.Cause(ctx) == exitStatus(statusSignal+syscall.SIGTERM) {
				patience, stop := context.WithTimeout(context.Background(), drainTime)
				defer stop()
				s.Drain(patience)
			}
			return nil
		case <-released:
			return nil
		case err := <-s.failed:
			return err
		}
	}
	return cmd
}

// server is a Spark Connect server that is listening.
type server struct {
	*connect.Server
	engine *session.Engine
	url    string
	failed chan error
}

func startServer(options session.Options, address string, access access, level slog.Level) (*server, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen wants HOST:PORT: %w", err)
	}
	if err := access.allows(host); err != nil {
		return nil, err
	}
	engine, err := newEngine(options)
	if err != nil {
		return nil, err
	}
	listeners, err := listen(host, port)
	if err != nil {
		return nil, err
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	s := &server{
		Server: connect.NewServer(engine, connect.Options{Token: access.token, TLS: access.tls, Logger: logger}),
		engine: engine,
		url:    clientURL(host, listeners[0].Addr().(*net.TCPAddr), access),
		failed: make(chan error, len(listeners)),
	}
	for _, listener := range listeners {
		logger.Info("listening", "address", listener.Addr())
		go func() { s.failed <- s.Serve(listener) }()
	}
	return s, nil
}

// listen takes one port on both of localhost's addresses, because clients differ
// in which they try first.
func listen(host, port string) ([]net.Listener, error) {
	if host != "localhost" {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
		return []net.Listener{listener}, err
	}
	const attempts = 10
	for attempt := 1; ; attempt++ {
		v4, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", port))
		if err != nil {
			return nil, err
		}
		v6, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback, Port: v4.Addr().(*net.TCPAddr).Port})
		if err == nil {
			return []net.Listener{v4, v6}, nil
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			return []net.Listener{v4}, nil // the machine has no IPv6
		}
		if v4.Close(); port != "0" || attempt == attempts {
			return nil, err
		}
	}
}

func clientURL(host string, bound *net.TCPAddr, access access) string {
	// PySpark sends a token without TLS only to a host that is spelled localhost.
	if bound.IP.IsUnspecified() || access.token != "" && access.tls == nil && (host == "127.0.0.1" || host == "::1") {
		host = "localhost"
	}
	address := "sc://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/"
	if access.tls != nil {
		address += ";use_ssl=true"
	}
	if access.token == "" {
		return address
	}
	return address + ";token=" + strings.ReplaceAll(url.QueryEscape(access.token), "+", "%20")
}
