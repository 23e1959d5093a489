package function

import (
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// DayTexts prints each day of a range once, and gives dates as codes into those texts.
type DayTexts struct {
	Print func(dst []byte, date int32) []byte

	first, last int32
	texts       *vector.Vector // of the days from first to last, and then a null
	unserved    int            // the rows since the range last grew that it did not cover
	present     Present
}

// Encode makes out the text of dates, which are null where the flat vector source
// is. It reports false, until the rows are many beside the days that they span.
func (d *DayTexts) Encode(out *vector.Vector, t *types.Type, dates []int32, source *vector.Vector) bool {
	const mostDays, rowsPerDay = 1 << 15, 8
	rows := d.present.Of(source)
	if len(rows) == 0 {
		return false
	}
	first, last := dates[rows[0]], dates[rows[0]]
	for _, row := range rows {
		first, last = min(first, dates[row]), max(last, dates[row])
	}
	if d.texts != nil {
		first, last = min(first, d.first), max(last, d.last)
	}
	if d.texts == nil || first != d.first || last != d.last {
		days := int(last) - int(first) + 1
		if d.unserved += len(rows); days > mostDays || d.unserved < rowsPerDay*days || days*len(d.Print(nil, first)) > 32*mostDays {
			return false
		}
		d.first, d.last, d.unserved, d.texts = first, last, 0, vector.New(t, days+1)
		var text []byte
		for day := range days {
			text = d.Print(text[:0], first+int32(day))
			d.texts.SetBytes(day, text)
		}
		d.texts.SetNull(days)
		d.texts.ID = vector.NewID()
	}
	codes := out.ResetDict(d.texts, len(dates))
	for i := range codes {
		codes[i] = uint32(d.texts.Len - 1)
	}
	for _, row := range rows {
		codes[row] = uint32(dates[row] - first)
	}
	return true
}
