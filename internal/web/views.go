package web

import (
	"slices"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/cache"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// overview is what the page asks for again and again.
type overview struct {
	Version     string              `json:"version"`
	Name        string              `json:"name"`
	Threads     int                 `json:"threads"`
	MemoryLimit int64               `json:"memoryLimit"`
	Totals      activity.Totals     `json:"totals"`
	Queries     []activity.Snapshot `json:"queries"` // without their plans, and only the start of their text
	Timeline    []sample            `json:"timeline"`
}

func (u *UI) overview() overview {
	const mostText = 240
	settings := u.Engine.InitialConf()
	name, _ := settings.Get("spark.app.name")
	o := overview{
		Version: u.Version, Name: redact.By(settings).Text(name), Threads: u.Engine.Threads(), MemoryLimit: u.Engine.Memory.Limit(),
		Totals: u.Engine.Activity.Totals(), Queries: []activity.Snapshot{}, Timeline: u.timeline.all(),
	}
	for _, q := range u.Engine.Activity.Queries() {
		s := q.Snapshot()
		s.Text, s.Failure, s.Plans = s.Text[:min(len(s.Text), mostText)], "", nil
		o.Queries = append(o.Queries, s)
	}
	return o
}

// sessions is the engine's settings and its open sessions.
type sessions struct {
	Settings map[string]string `json:"settings"`
	Open     []client          `json:"open"`
}

type client struct {
	ID       string            `json:"id"`
	User     string            `json:"user"`
	LastCall time.Time         `json:"lastCall,omitzero"`
	Settings map[string]string `json:"settings"` // those that differ from the engine's
	Cached   []cache.Summary   `json:"cached"`
}

func (u *UI) sessions() sessions {
	initial := u.Engine.InitialConf()
	all := sessions{Settings: redact.By(initial).Options(initial.All()), Open: []client{}}
	for _, c := range u.Clients() {
		all.Open = append(all.Open, describeClient(c, initial))
	}
	slices.SortFunc(all.Open, func(a, b client) int { return b.LastCall.Compare(a.LastCall) })
	return all
}

func describeClient(c session.Client, initial *conf.Store) client {
	rules, defaults := redact.By(c.Conf), initial.All()
	shown := client{ID: c.ID, User: c.User, LastCall: c.LastCall, Settings: map[string]string{}, Cached: c.Cached()}
	for key, value := range c.Conf.All() {
		if usual, ok := defaults[key]; !ok || usual != value {
			shown.Settings[key] = rules.Value(key, value)
		}
	}
	for _, cached := range shown.Cached {
		for _, names := range [][]string{cached.Sources, cached.Columns} {
			for i := range names {
				names[i] = rules.Text(names[i])
			}
		}
	}
	return shown
}
