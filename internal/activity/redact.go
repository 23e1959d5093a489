package activity

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/redact"
)

// hideSecrets is left to the first reader, as most queries never have one. The caller holds the lock.
func (q *Query) hideSecrets(rules *redact.Rules) {
	if !q.textHidden {
		q.request.Text, q.textHidden = rules.SQL(q.request.Text), true
	}
	for ; q.plansHidden < len(q.plans); q.plansHidden++ {
		q.plans[q.plansHidden] = q.plans[q.plansHidden].without(rules)
	}
}

func (p Plan) without(secrets *redact.Rules) Plan {
	shown := slices.Clone(p)
	for i := range shown {
		shown[i].Detail = secrets.Text(shown[i].Detail)
	}
	return shown
}
