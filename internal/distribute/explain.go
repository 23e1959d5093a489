package distribute

import (
	"fmt"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// Explain prints the coordinator's part, and then the stages from the last to the first.
// annotate is as for [plan.Explain], and applies to the coordinator's part.
func (p *Plan) Explain(annotate func(plan.Node) string) string {
	var parts []string
	if p.Root != nil {
		parts = append(parts, "Coordinator:\n"+indent(plan.Explain(p.Root, annotate)))
	}
	for i := range p.Stages {
		s := p.Stages[len(p.Stages)-1-i]
		parts = append(parts, s.heading()+":\n"+indent(plan.Explain(s.Plan, nil)))
	}
	return strings.Join(parts, "\n")
}

func (s *Stage) heading() string {
	text := fmt.Sprintf("Stage %d, in %d tasks", s.ID, s.Tasks)
	if s.Tasks == 1 {
		text = fmt.Sprintf("Stage %d, in one task", s.ID)
	}
	if s.OwnPartitions {
		text += ", each a partition"
	}
	switch s.Route {
	case ByHash:
		text += ", shuffled by hash"
	case ByRange:
		text += fmt.Sprintf(", shuffled by the ranges of stage %d", Tables[*Exchange](s.Sample)[0].Stage)
	case ByPartition:
		text += ", shuffled by partition"
	}
	return text
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString("  " + line)
		}
	}
	return indented.String()
}
