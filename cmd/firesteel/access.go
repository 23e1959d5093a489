package main

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
)

// access says who may call a server, and over what.
type access struct {
	token string      // "" for none
	tls   *tls.Config // nil for none
	// proxied is the user's word that something in front of the server speaks TLS.
	proxied bool
}

// accessFlags adds the flags of a command that listens, and returns what reads them.
func accessFlags(cmd *cobra.Command) func() (access, error) {
	flags := cmd.Flags()
	noAuth := flags.Bool("no-auth", false, "require no token; for loopback addresses only")
	tokenFile := flags.String("token-file", "", "read the token from `FILE`")
	certificate := flags.String("tls-cert", "", "speak TLS, with the PEM certificate chain in `FILE`")
	key := flags.String("tls-key", "", "read the certificate's PEM key from `FILE`")
	proxied := flags.Bool("behind-tls-proxy", false, "listen beyond loopback without TLS, because a proxy provides it")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("no-auth", "token-file")
	return func() (access, error) {
		a := access{proxied: *proxied}
		if *tokenFile != "" {
			text, err := os.ReadFile(*tokenFile)
			if err == nil {
				text, err = textfile.Decode(text)
			}
			if err != nil {
				return a, fmt.Errorf("--token-file: %w", err)
			}
			if a.token = strings.TrimSpace(string(text)); a.token == "" || strings.ContainsFunc(a.token, isUnfitForHeader) {
				return a, fmt.Errorf("--token-file: %s must hold one line of printable ASCII", *tokenFile)
			}
		} else if !*noAuth {
			a.token = cmp.Or(os.Getenv("FIRESTEEL_TOKEN"), rand.Text())
		}
		if *certificate != "" {
			pair, err := tls.LoadX509KeyPair(*certificate, *key)
			if err != nil {
				return a, fmt.Errorf("--tls-cert and --tls-key: %w", err)
			}
			a.tls = &tls.Config{Certificates: []tls.Certificate{pair}}
		}
		return a, nil
	}
}

func isUnfitForHeader(r rune) bool { return r < ' ' || r > '~' }

// allows returns an error unless it is safe to listen on host.
func (a access) allows(host string) error {
	switch {
	case host == "localhost" || net.ParseIP(host).IsLoopback():
		return nil
	case a.token == "":
		return fmt.Errorf("--no-auth is for loopback addresses only, not %q: a client can read and write files as this user", host)
	case a.tls == nil && !a.proxied:
		return fmt.Errorf("%q is not loopback, so the token and the data need TLS: give --tls-cert and --tls-key, or --behind-tls-proxy", host)
	}
	return nil
}
