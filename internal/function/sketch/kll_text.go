package sketch

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/datasketches-go/kll"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// describe returns the text that Spark gives for a sketch. Its layout is read from the serialized header.
func (f kllFamily[T]) describe(s *kll.ItemsSketch[T]) (types.Value, error) {
	const fullHeader, flagsByte, sortedFlag, minKByte, levelsByte = 20, 3, 2, 16, 18
	data, err := s.ToSlice()
	if err != nil {
		return nil, err
	}
	width, retained := f.serde.SizeOf(0), int(s.GetNumRetained())
	minK, levels, capacity := s.GetK(), 1, int(s.GetK())
	if s.GetN() > 1 {
		minK, levels = binary.LittleEndian.Uint16(data[minKByte:]), int(data[levelsByte])
		capacity = int(binary.LittleEndian.Uint32(data[fullHeader:])) + retained
	}
	percent := func(pmf bool) string { return fmt.Sprintf("%.3f%%", 100*s.GetNormalizedRankError(pmf)) }
	var text strings.Builder
	fmt.Fprintf(&text, "\n### KllKll%sSketch Summary:\n", f.plural)
	for _, line := range [][2]any{
		{"K", s.GetK()}, {"Dynamic min K", minK}, {"M", narrowLevel}, {"N", s.GetN()},
		{"Epsilon", percent(false)}, {"Epsilon PMF", percent(true)},
		{"Empty", s.IsEmpty()}, {"Estimation Mode", s.IsEstimationMode()},
		{"Levels", levels}, {"Level 0 Sorted", data[flagsByte]&sortedFlag != 0},
		{"Capacity Items", capacity}, {"Retained Items", retained}, {"Free Space", capacity - retained}, {"ReadOnly", false},
		{"Updatable Storage Bytes", fullHeader + 4*(levels+1) + width*(capacity+2)}, {"Compact Storage Bytes", len(data)},
		{"Min Item", f.extreme(s.GetMinItem)}, {"Max Item", f.extreme(s.GetMaxItem)},
	} {
		fmt.Fprintf(&text, "   %-23s: %v\n", line[0], line[1])
	}
	return text.String() + "### End sketch summary\n", nil
}

// extreme prints the least or greatest item. An empty sketch has NaN.
func (f kllFamily[T]) extreme(get func() (T, error)) string {
	item, err := get()
	switch {
	case err != nil:
		return "NaN"
	case f.item.IsIntegral():
		return strconv.FormatInt(int64(item), 10)
	}
	return string(cast.AppendFloat(nil, float64(item), 8*f.serde.SizeOf(0)))
}
