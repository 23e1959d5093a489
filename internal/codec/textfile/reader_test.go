package textfile

import (
	"errors"
	"testing"
)

func TestARecordCannotGrowForever(t *testing.T) {
	r := Reader{buffer: make([]byte, maxRecordBytes+1)} // never touched, so it takes no memory
	if err := r.fill(); !errors.Is(err, errLongRecord) {
		t.Error(err)
	}
}
