package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/web"
	"github.com/firesteel-sql/firesteel/python"
)

// The values of --ui, beside an address.
const (
	uiAuto = "auto"
	uiOff  = "off"
)

func uiFlag(cmd *cobra.Command) *string {
	where := uiAuto
	cmd.Flags().Func("ui", "serve the web UI on `HOST:PORT`, or turn it off with \"off\" (default: localhost:4040, or the next free port)",
		func(text string) error {
			if _, _, err := net.SplitHostPort(text); err != nil && text != uiAuto && text != uiOff {
				return errors.New("want HOST:PORT, auto or off")
			}
			where = text
			return nil
		})
	return &where
}

// serveUI starts the web UI, and says where on standard error. Only an address
// that the user chose is worth failing for.
func serveUI(where string, engine *session.Engine, clients func() []session.Client, access access) (stop func(), err error) {
	host, listeners, err := listenForUI(where, engine.InitialConf().All(), access)
	if err != nil && where == uiAuto {
		fmt.Fprintln(os.Stderr, "firesteel: there is no web UI:", err)
		err = nil
	}
	if err != nil || listeners == nil {
		return func() {}, err
	}
	bound := listeners[0].Addr().(*net.TCPAddr)
	ui := web.New(web.Options{Engine: engine, Clients: clients, Version: python.Version()})
	secure := access.tls != nil && where != uiAuto // a certificate seldom names localhost
	guard := web.NewGuard(access.token, access.token != "" && (secure || access.proxied))
	server := &http.Server{
		Handler: ui.Handler(guard), ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	scheme := "http://"
	for _, listener := range listeners {
		if secure {
			scheme, listener = "https://", tls.NewListener(listener, access.tls)
		}
		go func() { _ = server.Serve(listener) }() // it ends at Close
	}
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	address := scheme + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/"
	if term.IsTerminal(int(os.Stderr.Fd())) { // others may read a log
		address += guard.Ticket()
	}
	fmt.Fprintln(os.Stderr, "Web UI:", address)
	return func() {
		server.Close()
		ui.Close()
	}, nil
}

// yieldUIOnSignal frees the UI's port at SIGUSR1, and then prints an empty line. A job whose
// settings need a new private server asks for that, so that the page stays where it was.
func yieldUIOnSignal(stopUI func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	go func() {
		for range signals {
			stopUI()
			fmt.Println()
		}
	}()
}

// listenForUI returns no listeners if the UI is off. Without an address, it follows Spark's settings.
func listenForUI(where string, settings map[string]string, access access) (host string, listeners []net.Listener, err error) {
	const usualPort, retries = 4040, 16
	if where == uiOff || where == uiAuto && strings.EqualFold(settings["spark.ui.enabled"], "false") {
		return "", nil, nil
	}
	if where != uiAuto {
		host, port, _ := net.SplitHostPort(where) // the flag has checked it
		if err = access.allows(host); err == nil {
			listeners, err = listen(host, port)
		}
		if err != nil {
			return "", nil, fmt.Errorf("--ui: %w", err)
		}
		return host, listeners, nil
	}
	first := usualPort
	if text, ok := settings["spark.ui.port"]; ok {
		if first, err = strconv.Atoi(text); err != nil {
			return "", nil, fmt.Errorf("spark.ui.port: %w", err)
		}
	}
	for port := first; port <= first+retries; port++ {
		if listeners, err = listen("localhost", strconv.Itoa(port)); !errors.Is(err, syscall.EADDRINUSE) {
			break
		}
	}
	return "localhost", listeners, err
}

// recordProfile follows a session, and saves the web UI's view of it at path. The file
// is made first, so that a wrong path is known before the queries run.
func recordProfile(path string, engine *session.Engine, s *session.Session) (save func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	if lower := strings.ToLower(path); !strings.HasSuffix(lower, ".html") && !strings.HasSuffix(lower, ".htm") {
		return nil, fmt.Errorf("--profile writes a web page, so %s must end in .html", path) // and not be the script
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--profile: %w", err)
	}
	clients := func() []session.Client { return []session.Client{{Session: s, ID: "sql"}} }
	ui := web.New(web.Options{Engine: engine, Clients: clients, Version: python.Version()})
	return func() error {
		ui.Close()
		return errors.Join(ui.Save(file), file.Close())
	}, nil
}
