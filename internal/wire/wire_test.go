package wire

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/types"
)

type node struct {
	Left, Right *node
	Value       any
	Type        *types.Type
	None, Empty []int
	Names       map[string][]byte
	At          time.Time
	Local       func() `wire:"-"`
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	shared := &node{Value: []types.Value{nil, int8(-1), math.Inf(1), "\xff", types.MapValue{}}, Type: types.String, Empty: []int{}}
	sent := node{Left: shared, Right: shared, Value: shared, Names: map[string][]byte{"a": {1}}, At: time.Unix(-5, 7).UTC()}
	data, err := Marshal(&sent)
	if err != nil {
		t.Fatal(err)
	}
	var got node
	if err := Unmarshal(data, &got, new(node)); err != nil || !reflect.DeepEqual(got, sent) {
		t.Fatal(got, err)
	}
	if got.Left != got.Right || got.Value != any(got.Left) || got.Left.Type != types.String {
		t.Error("pointers that were equal differ")
	}
	if Unmarshal(data, &got) == nil || Unmarshal(data[:len(data)-1], &got, new(node)) == nil {
		t.Error("an unknown type, or half a value, was read")
	}
}

func TestAnUnexportedFieldIsRefused(t *testing.T) {
	if _, err := Marshal(&struct{ hidden int }{1}); err == nil {
		t.Error("it was dropped")
	}
}
