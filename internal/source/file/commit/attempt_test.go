package commit

import (
	"os"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/store"
)

func TestAnAttemptThatOutlivesItsWriteLeavesNothing(t *testing.T) {
	target := t.TempDir()
	stage, err := Begin(t.Context(), Request{Store: store.Local{}, Target: target, Mode: ast.Append})
	if err != nil {
		t.Fatal(err)
	}
	late, err := stage.Ticket().Join(t.Context(), store.Local{})
	if err != nil {
		t.Fatal(err)
	}
	stage.Close()
	file, err := late.Append("p=1/part")
	if err != nil {
		t.Fatal(err)
	}
	_ = file.Close()
	late.Close()
	if left, err := os.ReadDir(target); err != nil || len(left) > 0 {
		t.Error(left, err)
	}
}
