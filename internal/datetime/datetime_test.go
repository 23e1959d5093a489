package datetime

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/types"
)

const trials = 20_000

// anySize returns numbers of every magnitude, and both limits.
func anySize(r *rand.Rand) int64 {
	if r.IntN(50) == 0 {
		return math.MaxInt64 ^ -int64(r.IntN(2))
	}
	return int64(r.Uint64()) >> r.IntN(64)
}

func TestCalendarAgreesWithTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range trials {
		days := int32(anySize(r) >> 32)
		if r.IntN(2) == 0 {
			days = r.Int32N(100_000) - 50_000
		}
		want := time.Unix(int64(days)*SecondsPerDay, 0).UTC()
		year, month, day := Civil(days)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || int(Year(days)) != year ||
			Days(year, month, day) != int64(days) || int(DayOfYear(days)) != want.YearDay() ||
			int(Weekday(days)+1)%7 != int(want.Weekday()) {
			t.Fatalf("day %d is %v, got %d-%d-%d", days, want, year, month, day)
		}
		if last := time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day(); DaysInMonth(year, month) != last {
			t.Fatalf("%d-%d has %d days, got %d", year, month, last, DaysInMonth(year, month))
		}
		wantYear, wantWeek := want.ISOWeek()
		if year, week := ISOWeek(days); int(year) != wantYear || int(week) != wantWeek {
			t.Fatalf("%v is in week %d of %d, got %d of %d", want, wantWeek, wantYear, week, year)
		}
		if text := string(AppendDate(nil, days)); must(ParseDate(text)) != any(days) {
			t.Fatalf("%s does not read back as day %d", text, days)
		}
	}
}

func must[T any](value T, ok bool) any {
	if !ok {
		return nil
	}
	return value
}

func TestMulAddAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range trials {
		a, b, c := anySize(r), anySize(r), anySize(r)
		want := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
		want.Add(want, big.NewInt(c))
		if got := must(MulAdd(a, b, c)); got != must(want.Int64(), want.IsInt64()) {
			t.Fatalf("%d*%d + %d = %v, got %v", a, b, c, want, got)
		}
	}
}

func TestZonesAgreeWithTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, id := range []string{"America/Los_Angeles", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca", "Asia/Tokyo", "-03:30"} {
		zone := lookupZone(id)
		for range trials {
			instant := r.Int64N(1e16) - 4e15
			if r.IntN(4) == 0 {
				instant = anySize(r) / 2
			} else if _, end := time.UnixMicro(instant).In(zone.Location()).ZoneBounds(); !end.IsZero() {
				instant = end.UnixMicro() + (r.Int64N(9)-4)*MicrosPerHour/2 - r.Int64N(2)
			}
			_, seconds := time.UnixMicro(instant).In(zone.Location()).Zone()
			offset := int64(seconds) * MicrosPerSecond
			days, clock := zone.Split(instant)
			if zone.Offset(instant) != offset || must(zone.JoinPreferring(int64(days), clock, offset)) != any(instant) {
				t.Fatalf("%s at %d: the offset is %d, got %d", id, instant, offset, zone.Offset(instant))
			}
			text := string(AppendTimestamp(nil, instant, zone))
			earliest, ok := ParseTimestamp(text, zone)
			if !ok || earliest > instant || earliest+zone.Offset(earliest) != instant+offset {
				t.Fatalf("%s in %s reads back as %d, not %d", text, id, earliest, instant)
			}
		}
	}
}

func TestGapsAndOverlaps(t *testing.T) {
	for text, want := range map[string]string{
		"2024-03-10 02:30:00 America/Los_Angeles": "2024-03-10 10:30:00",
		"2024-11-03 01:30:00 America/Los_Angeles": "2024-11-03 08:30:00",
		"2011-12-30 12:00:00 Pacific/Apia":        "2011-12-30 22:00:00",
	} {
		instant, _ := ParseTimestamp(text, UTC)
		if got := string(AppendTimestamp(nil, instant, UTC)); got != want {
			t.Errorf("%s is %s in UTC, got %s", text, want, got)
		}
	}
}

func TestZoneIDs(t *testing.T) {
	for id, want := range map[string]string{
		"+8": "+08:00", "-8:5": "-08:05", "+053045": "+05:30:45", "UTC+1": "UTC+01:00", "GMT-00:00": "GMT", "+00:00": "Z",
		"PST": "America/Los_Angeles", "EST": "-05:00", "Etc/GMT+5": "Etc/GMT+5",
		"+19": "", "+123": "", "+": "", "Local": "", "utc": "", "America": "", "Europe/../UTC": "", "": "",
	} {
		got := ""
		if location, err := LoadZone(id); err == nil {
			got = location.String()
		}
		if got != want {
			t.Errorf("%q is %q, got %q", id, want, got)
		}
	}
}

func TestIntervalsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range trials {
		start := types.IntervalField(r.IntN(6))
		x, last := anySize(r), types.Second
		if start <= types.Month {
			x, last = x>>32, types.Month
		}
		kind := types.Interval(start, start+types.IntervalField(r.IntN(int(last-start)+1)))
		if kind.End != types.Second {
			x -= x % FieldSize(kind.End)
		}
		if text := string(AppendInterval(nil, x, kind)); must(TryParseInterval(text, kind)) != any(x) {
			t.Fatalf("%s does not read back as %d", text, x)
		}
		c := types.Calendar{Months: int32(anySize(r) >> 32), Days: int32(anySize(r) >> 32), Micros: anySize(r)}
		if got, err := ParseCalendar(string(AppendCalendar(nil, c))); got != c || err != nil {
			t.Fatalf("%s reads back as %v, %v", AppendCalendar(nil, c), got, err)
		}
	}
}

func TestPatternsAgreeWithTime(t *testing.T) {
	r, zone := rand.New(rand.NewPCG(5, 5)), lookupZone("America/St_Johns")
	for text, layout := range map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX":    "2006-01-02T15:04:05.000000Z07:00",
		"d MMMM y, h:mm:ss.SSSSSS a Z":       "2 January 2006, 3:04:05.000000 PM -0700",
		"yyyyDDDHHmmss[.SSSSSS] MMM[ xxxxx]": "2006002150405.000000 Jan -07:00",
	} {
		format, formatErr := CompilePattern(text, false)
		parser, parseErr := CompilePattern(text, true)
		if formatErr != nil || parseErr != nil {
			t.Fatal(formatErr, parseErr)
		}
		for range trials / 4 {
			instant := r.Int64N(1e17)
			got, want := string(format.Append(nil, instant, zone)), time.UnixMicro(instant).In(zone.Location()).Format(layout)
			parsed, ok := parser.Parse(want)
			if got != want || !ok || must(parsed.Zone.Join(int64(parsed.Days), parsed.Micros)) != any(instant) {
				t.Fatalf("%s: want %s, got %s, which reads as %v, %v", text, want, got, parsed, ok)
			}
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("2024-02-29 12:34:56.7 UTC", "yyyy-MM-dd HH:mm:ss[.SSS] z")
	f.Add("interval -1.5 seconds 2 days", "'o''clock' [h[a]]O")
	f.Fuzz(func(t *testing.T, text, patternText string) {
		if instant, ok := ParseTimestamp(text, UTC); ok && must(ParseTimestamp(string(AppendTimestamp(nil, instant, UTC)), UTC)) != any(instant) {
			t.Errorf("%q does not survive printing", text)
		}
		ParseTime(text)
		TryParseInterval(text, types.DayTime)
		_, _ = ParseCalendar(text)
		if pattern, err := CompilePattern(patternText, true); err == nil {
			pattern.Parse(text)
			pattern.Append(nil, -1, UTC)
		}
	})
}
