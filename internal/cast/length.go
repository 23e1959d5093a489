package cast

import (
	"strconv"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errTooLong = sqlerr.Define("EXCEED_LIMIT_LENGTH", "54006", sqlerr.Runtime,
	"Exceeds char/varchar type length limitation: <limit>.")

// toLength pads strings to a CHAR's length. In ANSI mode it also holds them to the
// length of a CHAR or a VARCHAR, beyond which only spaces may be cut.
func (c conversion) toLength(strict bool) step {
	limit := c.to.Length
	var padded []byte
	return func(out, in *vector.Vector) error {
		out.Reset(types.String, in.Len)
		for i := range in.Len {
			if in.IsNull(i) {
				out.SetNull(i)
				continue
			}
			text := in.Bytes(i)
			n := utf8.RuneCount(text)
			for ; strict && n > limit; n-- {
				if text[len(text)-1] != ' ' {
					return errTooLong.New("limit", strconv.Itoa(limit))
				}
				text = text[:len(text)-1]
			}
			if c.to.Bound == types.Char && n < limit {
				for padded = append(padded[:0], text...); n < limit; n++ {
					padded = append(padded, ' ')
				}
				text = padded
			}
			out.SetBytes(i, text)
		}
		return nil
	}
}
