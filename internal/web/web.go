// Package web shows an engine's activity: as a page, as one saved file, and as metrics.
//
// The page is static, and holds nothing of the engine's. Its modules fetch JSON from
// /api, and build the view from text nodes, so no user's text is ever parsed as markup.
package web

import (
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/session"
)

//go:embed page
var embedded embed.FS

// Options says what a [UI] shows.
type Options struct {
	Engine  *session.Engine
	Clients func() []session.Client // the open sessions
	Version string
}

// UI is the view of one engine.
type UI struct {
	Options
	timeline *timeline
}

// New starts to sample the process's cores and memory, until Close.
func New(options Options) *UI { return &UI{options, startTimeline(options.Engine.Memory)} }

// Close stops the sampling.
func (u *UI) Close() { u.timeline.stop() }

// Handler serves the page, /healthz and /metrics.
func (u *UI) Handler(guard *Guard) http.Handler {
	page, _ := fs.Sub(embedded, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("POST /api/login", sameOrigin(guard.login))
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET /metrics":      u.serveMetrics,
		"GET /api/overview": func(w http.ResponseWriter, _ *http.Request) { reply(w, u.overview()) },
		"GET /api/sessions": func(w http.ResponseWriter, _ *http.Request) { reply(w, u.sessions()) },
		"GET /api/queries/{id}": u.withQuery(func(w http.ResponseWriter, q *activity.Query) {
			reply(w, q.Snapshot())
		}),
		"POST /api/queries/{id}/cancel": u.withQuery(func(w http.ResponseWriter, q *activity.Query) {
			q.Cancel()
			reply(w, struct{}{})
		}),
	} {
		mux.Handle(pattern, sameOrigin(guard.authorized(handle)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		confine(w.Header())
		switch {
		case r.URL.Path == "/healthz":
			_, _ = io.WriteString(w, "ok\n") // a client that has gone needs no answer
		case !guard.knowsHost(r.Host):
			http.Error(w, "Open this page as localhost.", http.StatusMisdirectedRequest)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (u *UI) withQuery(handle func(http.ResponseWriter, *activity.Query)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no query has the number 0
		if q := u.Engine.Activity.Find(id); q != nil {
			handle(w, q)
		} else {
			http.NotFound(w, r)
		}
	}
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the client has gone
}
