package decode_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/connect/decode"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// builder makes a message from the fuzzer's bytes, which seldom would be one by themselves.
type builder struct {
	choices []byte
	outside bool // the message may reach for a file or run Python
}

var (
	words   = []string{"id", "", "*", "id.a", "1", "int", "a int", "sum", "+", "==", "explode", "array", "transform", "inner", "any", "x", "-1", "1.5", "id > 0", "{}"}
	numbers = []int64{0, 1, 2, -1, 3, 39, math.MaxInt32, math.MinInt32}
	outside = regexp.MustCompile(`Read$|Catalog|U[dD][fF]|UserDefined`)
)

func (b *builder) choose(n int) int {
	if len(b.choices) == 0 {
		return 0
	}
	choice := int(b.choices[0]) % n
	b.choices = b.choices[1:]
	return choice
}

func (b *builder) fill(m protoreflect.Message, depth int) {
	b.outside = b.outside || outside.MatchString(string(m.Descriptor().Name()))
	plain := depth > 8 || depth > 0 && b.choose(3) == 0
	switch x := m.Interface().(type) {
	case *pb.Relation:
		if plain {
			x.RelType = &pb.Relation_Range{Range: &pb.Range{End: 2, Step: 1}}
		}
	case *pb.Expression:
		if plain {
			x.ExprType = &pb.Expression_UnresolvedAttribute_{UnresolvedAttribute: &pb.Expression_UnresolvedAttribute{UnparsedIdentifier: "id"}}
		}
	default:
		plain = depth > 12
	}
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len() && !plain; i++ {
		field := fields.Get(i)
		if oneof := field.ContainingOneof(); oneof != nil {
			if field != oneof.Fields().Get(0) {
				continue
			}
			field = oneof.Fields().Get(b.choose(oneof.Fields().Len()))
		}
		switch {
		case b.choose(8) == 7:
		case field.IsMap():
			for range b.choose(2) {
				m.Mutable(field).Map().Set(b.value(field.MapKey(), field.MapKey().Default(), depth).MapKey(), b.value(field.MapValue(), m.Mutable(field).Map().NewValue(), depth))
			}
		case field.IsList():
			for range b.choose(3) {
				m.Mutable(field).List().Append(b.value(field, m.Mutable(field).List().NewElement(), depth))
			}
		default:
			m.Set(field, b.value(field, m.NewField(field), depth))
		}
	}
}

func (b *builder) value(field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) protoreflect.Value {
	switch zero := empty.Interface().(type) {
	case protoreflect.Message:
		b.fill(zero, depth+1)
		return empty
	case protoreflect.EnumNumber:
		return protoreflect.ValueOf(protoreflect.EnumNumber(b.choose(field.Enum().Values().Len() + 1)))
	case bool:
		return protoreflect.ValueOf(b.choose(2) == 1)
	case string:
		return protoreflect.ValueOf(words[b.choose(len(words))])
	case []byte:
		return protoreflect.ValueOf([]byte(words[b.choose(len(words))]))
	default:
		return protoreflect.ValueOf(reflect.ValueOf(numbers[b.choose(len(numbers))]).Convert(reflect.TypeOf(zero)).Interface())
	}
}

// FuzzPlan decodes relations and commands, and plans the queries that stay inside the process.
func FuzzPlan(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 200 {
		choices := make([]byte, 60)
		_, _ = random.Read(choices)
		f.Add(i%8 == 0, choices)
	}
	s := fuzztest.Must(session.NewEngine(session.Options{Threads: 1, MemoryLimit: 64 << 20, Warehouse: f.TempDir()})).NewSession()
	f.Fuzz(func(t *testing.T, isCommand bool, choices []byte) {
		b, d := builder{choices: choices}, decode.Decoder{Settings: s.Settings(), Cache: new(decode.Cache), Parse: s.ParseWith}
		relation, command := new(pb.Relation), new(pb.Command)
		defer func() {
			if t.Failed() {
				t.Log(relation)
			}
		}()
		fuzztest.Check(t, func() error {
			if isCommand {
				b.fill(command.ProtoReflect(), 0)
				_, err := d.Command(command)
				return err
			}
			b.fill(relation.ProtoReflect(), 0)
			statement, err := d.Root(relation)
			if _, isQuery := statement.(*ast.Query); !isQuery || b.outside {
				return err
			}
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			prepared, err := s.Prepare(ctx, statement)
			if err == nil {
				_, err = prepared.Explain(ctx, true)
			}
			return err
		})
	})
}
