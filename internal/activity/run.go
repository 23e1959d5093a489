package activity

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// Operator is one node of a plan that ran.
type Operator struct {
	Name   string   `json:"name"`
	Detail string   `json:"detail"`
	Inputs []int    `json:"inputs,omitempty"` // positions in its plan
	Places []string `json:"places,omitempty"` // in the user's code
	Figures
}

// Plan lists the operators of a run, each after its inputs. The last is the root.
type Plan []Operator

// run is a plan that is running. It holds the plan's data, so no history keeps it.
type run struct {
	ctx     context.Context
	profile *Profile
	outline func() []plan.Step
}

// Follow shows a run of root as part of the query, until done is called.
func (q *Query) Follow(ctx context.Context, root plan.Node, profile *Profile) (done func()) {
	r := &run{ctx, profile, sync.OnceValue(func() []plan.Step { return plan.Outline(root) })}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.running, q.progress = append(q.running, r), 0
	return func() { q.keep(r, r.plan()) }
}

// keep replaces a run that has ended with its figures.
func (q *Query) keep(r *run, p Plan) {
	const mostPlans = 8 // a script may run any number
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.running = slices.DeleteFunc(q.running, func(other *run) bool { return other == r })
	q.usage.add(p)
	if len(q.plans) == mostPlans {
		q.plans, q.plansHidden = slices.Delete(q.plans, 0, 1), max(q.plansHidden-1, 0)
	}
	q.plans = append(q.plans, p)
}

func (r *run) plan() Plan {
	const longestDetail = 2 << 10
	steps := r.outline()
	p := make(Plan, len(steps), len(steps)+1)
	for i, step := range steps {
		p[i] = Operator{step.Name, clip(step.Detail, longestDetail), step.Inputs, step.Places, r.profile.find(step.Node).figures()}
		if len(step.Detail) > longestDetail {
			p[i].Name = strings.Clone(step.Name) // it is a part of the same text
		}
	}
	if r.profile.Writer != nil {
		figures := r.profile.Writer.figures()
		figures.Rows = p[len(p)-1].Rows
		p = append(p, Operator{Name: "Write", Inputs: []int{len(p) - 1}, Figures: figures})
	}
	return p
}

// clip returns text, or a copy of its start. It drops the word that it cuts, since
// half of a URL would no longer show where its secret is.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return text[:strings.LastIndexAny(text[:most], " \t\n")+1] + "…"
}
