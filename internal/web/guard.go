package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// Guard decides who may see an engine's activity.
//
// A browser trades the token for a key that opens only this page, and dies with the
// process. It sends that as a header: a cookie would also go to every other port of
// the host, where another user may listen.
type Guard struct {
	token   string // "" for none
	key     string
	ticket  atomic.Pointer[string]
	anyHost bool
}

// NewGuard returns a guard that requires token, unless that is "". Without anyHost it
// answers only to the names of loopback, which no other site can point at itself.
func NewGuard(token string, anyHost bool) *Guard {
	return &Guard{token: token, key: rand.Text(), anyHost: anyHost}
}

// Ticket returns a fragment for the page's URL, which signs one browser in, once.
func (g *Guard) Ticket() string {
	if g.token == "" {
		return ""
	}
	ticket := rand.Text()
	g.ticket.Store(&ticket)
	return "#ticket=" + ticket
}

// bears compares digests, so that not even the secret's length shows in the time taken.
func bears(r *http.Request, secret string) bool {
	got, want := sha256.Sum256([]byte(r.Header.Get("Authorization"))), sha256.Sum256([]byte("Bearer "+secret))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func refuse(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	http.Error(w, "The token is missing or wrong.", http.StatusUnauthorized)
}

func (g *Guard) login(w http.ResponseWriter, r *http.Request) {
	ticket := g.ticket.Load()
	if g.token == "" || bears(r, g.token) || ticket != nil && bears(r, *ticket) && g.ticket.CompareAndSwap(ticket, nil) {
		reply(w, map[string]string{"key": g.key})
	} else {
		refuse(w)
	}
}

func (g *Guard) authorized(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if g.token == "" || bears(r, g.key) || bears(r, g.token) {
			next(w, r)
		} else {
			refuse(w)
		}
	}
}

// knowsHost allows any port, as a tunnel may change it.
func (g *Guard) knowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return g.anyHost || strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// sameOrigin refuses what a browser sends for another site.
func sameOrigin(next http.HandlerFunc) http.HandlerFunc {
	protection := http.NewCrossOriginProtection()
	return func(w http.ResponseWriter, r *http.Request) {
		asWrite := r.WithContext(r.Context())
		asWrite.Method = http.MethodPost // the library lets every read pass
		if protection.Check(asWrite) != nil {
			http.Error(w, "Another site may not use this page.", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

// basePolicy is the part of the content security policy that a saved file has too.
const basePolicy = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

func confine(header http.Header) {
	header.Set("Content-Security-Policy", basePolicy+"; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}
