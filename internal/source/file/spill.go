package file

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// spill adds the held rows to the scratch file.
func (s *Sink) spill() error {
	var batch vector.Batch
	var buffer spill.Buffer
	for _, out := range s.outputs {
		for rows := range slices.Chunk(out.held, vector.BatchRows) {
			batch.Gather(s.held, rows)
			block, err := s.scratch.Write(&batch, &buffer)
			if err != nil {
				return err
			}
			out.spilled = append(out.spilled, block)
		}
	}
	return nil
}
