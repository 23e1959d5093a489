package operator

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func bindTemporal(b *function.Binding) (e plan.Expr, handled bool, err error) {
	for _, arg := range b.Args {
		if kind := arg.Type().Kind; kind >= types.KindDate && kind <= types.KindCalendarInterval {
			return nil, true, sqlerr.NotImplemented("arithmetic on %s", arg.Type().SQL())
		}
	}
	return nil, false, nil
}
