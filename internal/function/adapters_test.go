package function

import (
	"errors"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func run(t *testing.T, k Implementation, result *types.Type, mode plan.FailureMode, args ...*vector.Vector) (*vector.Vector, error) {
	t.Helper()
	kernel, err := k.For(result, mode)
	if err != nil {
		t.Fatal(err)
	}
	out := new(vector.Vector)
	return out, kernel(out, &vector.Batch{Columns: args, Len: args[0].Len})
}

func TestFallibleSkipsNullsAndFollowsMode(t *testing.T) {
	errZero := errors.New("zero")
	divide := BinaryFallible(func(x, y int32) (int32, error) {
		if y == 0 {
			return 0, errZero
		}
		return x / y, nil
	})
	six := vector.NewConst(types.Int, int32(6), 3)
	out, err := run(t, divide, types.Int, plan.ANSI, six, vector.Of(types.Int, int32(2), nil, int32(3)))
	if err != nil || out.Value(0) != int32(3) || !out.IsNull(1) || out.Value(2) != int32(2) {
		t.Errorf("with a null divisor: %v", err)
	}
	zeros := vector.Of(types.Int, int32(0), int32(6), int32(0))
	if _, err = run(t, divide, types.Int, plan.ANSI, six, zeros); !errors.Is(err, errZero) {
		t.Errorf("ANSI mode gave %v", err)
	}
	out, err = run(t, divide, types.Int, plan.Try, six, zeros)
	if err != nil || !out.IsNull(0) || out.Value(1) != int32(1) || !out.IsNull(2) {
		t.Errorf("try mode: %v", err)
	}
}

func TestPartOfAnArgumentIsNotCopied(t *testing.T) {
	in := vector.Of(types.String, "  longer than a view holds ", " short ", nil)
	out, err := run(t, Unary(strings.TrimSpace), types.String, plan.ANSI, in)
	if err != nil || out.Value(0) != "longer than a view holds" || out.Value(1) != "short" || !out.IsNull(2) {
		t.Fatalf("got %q and %q, %v", out.Value(0), out.Value(1), err)
	}
	if &out.Bytes(0)[0] != &in.Bytes(0)[2] {
		t.Error("the text was copied")
	}
}
