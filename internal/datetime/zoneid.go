package datetime

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var errInvalidZone = sqlerr.Define("INVALID_TIMEZONE", "22009", sqlerr.DateTime,
	"<timeZone> is not a time zone. Use a region such as Europe/Paris, or an offset from -18:00 to +18:00.")

// shortIDs is Java's ZoneId.SHORT_IDS.
var shortIDs = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis",
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
	"EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
}

// zones caches by id. The ids come from data, so it is emptied when it is full.
var zones struct {
	sync.RWMutex
	byID map[string]*Zone
}

const (
	maxCachedZones = 4096
	maxZoneID      = 64
)

// LoadZone returns the location that Spark's id names. Its String is the id as
// Java normalizes it, such as +08:00 for +8.
func LoadZone(id string) (*time.Location, error) {
	z, err := NamedZone(id)
	if err != nil {
		return nil, err
	}
	return z.location, nil
}

// NamedZone is [LoadZone] for this package's own conversions.
func NamedZone(id string) (*Zone, error) {
	if z := lookupZone(id); z != nil {
		return z, nil
	}
	return nil, errInvalidZone.New("timeZone", strings.Clone(id))
}

// ZoneOf returns the rules of a location.
func ZoneOf(location *time.Location) *Zone {
	if z := lookupZone(location.String()); z != nil {
		return z
	}
	return newZone(location)
}

// lookupZone returns nil for an unknown id.
func lookupZone(id string) *Zone {
	if len(id) > maxZoneID {
		return nil
	}
	zones.RLock()
	z, known := zones.byID[id]
	zones.RUnlock()
	if known {
		return z
	}
	id = strings.Clone(id)
	z = readZone(id)
	zones.Lock()
	defer zones.Unlock()
	if zones.byID == nil || len(zones.byID) >= maxCachedZones {
		zones.byID = map[string]*Zone{}
	}
	zones.byID[id] = z
	return z
}

func readZone(id string) *Zone {
	if long, ok := shortIDs[id]; ok {
		id = long
	}
	switch id {
	case "UTC":
		return UTC
	case "Z", "UT":
		return fixedZone(id, 0)
	case "", "Local", "Factory", "ROC":
		return nil
	}
	for _, prefix := range []string{"", "UTC", "GMT", "UT"} {
		if rest, ok := strings.CutPrefix(id, prefix); ok && rest != "" && (rest[0] == '+' || rest[0] == '-') {
			return offsetZone(prefix, rest)
		}
	}
	// The files beside the zones in a system's database have names in lower case.
	if id[0] < 'A' || id[0] > 'Z' || strings.Contains(id, ".") || strings.Contains(id, "//") {
		return nil
	}
	location, err := time.LoadLocation(id)
	if err != nil {
		return nil
	}
	return newZone(location)
}

// offsetZone reads ±h, ±hh, ±hhmm, ±hhmmss, ±h[h]:m[m] and ±h[h]:mm:ss.
func offsetZone(prefix, offset string) *Zone {
	parts := strings.Split(offset[1:], ":")
	if digits := parts[0]; len(parts) == 1 && len(digits)%2 == 0 {
		for parts = nil; digits != ""; digits = digits[2:] {
			parts = append(parts, digits[:2])
		}
	}
	if len(parts) == 0 || len(parts) > 3 {
		return nil
	}
	var fields [3]int
	for i, part := range parts {
		fewest := 1
		if i > 0 && len(parts) == 3 {
			fewest = 2
		}
		c := cursor{text: part}
		if fields[i] = c.number(fewest, 2); !c.done() || fields[i] > 59 {
			return nil
		}
	}
	seconds := fields[0]*3600 + fields[1]*60 + fields[2]
	if seconds > 18*3600 {
		return nil
	}
	if offset[0] == '-' {
		seconds = -seconds
	}
	if seconds == 0 && prefix != "" {
		return fixedZone(prefix, 0)
	}
	return fixedZone(prefix+OffsetID(seconds), seconds)
}

// zoneAt returns the zone of an offset in seconds, or nil if it is out of range.
func zoneAt(seconds int) *Zone {
	var id [9]byte
	return lookupZone(string(idStyle.append(id[:0], int64(seconds))))
}

// OffsetID returns Java's name for an offset: Z, +08:00 or -07:52:58.
func OffsetID(seconds int) string { return string(idStyle.append(nil, int64(seconds))) }

var idStyle = offsetStyle{zero: "Z", colon: ":", fewest: 2, most: 3}
