package record

import (
	"math"
	"math/bits"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Decimals reads decimals as the option locale spells them.
type Decimals struct{ group, point string }

// NewDecimals reads the option locale.
func NewDecimals(options codec.Options) (Decimals, error) {
	switch locale := strings.ToLower(options.Get("locale", "en-US")); locale {
	case "en", "en-us", "en-gb", "en-au", "en-ca", "ko", "ko-kr", "ja", "ja-jp", "zh", "zh-cn":
		return Decimals{",", "."}, nil
	case "de", "de-de", "es", "es-es", "it", "it-it", "nl", "nl-nl", "pt", "pt-br", "da", "da-dk", "tr", "tr-tr":
		return Decimals{".", ","}, nil
	case "ru", "ru-ru", "pl", "pl-pl", "cs", "cs-cz", "uk", "uk-ua":
		return Decimals{"\u00a0", ","}, nil
	case "fr", "fr-fr":
		return Decimals{"\u202f", ","}, nil
	default:
		return Decimals{}, sqlerr.NotImplemented("numbers in the locale %s", locale)
	}
}

// Plain returns a number without its grouping, and with a decimal point.
func (d Decimals) Plain(text string) string {
	return strings.Replace(strings.ReplaceAll(text, d.group, ""), d.point, ".", 1)
}

// Parse reads a value of a decimal type, rounding half up.
func (d Decimals) Parse(text string, t *types.Type) (types.Int128, bool) {
	if text == "" || text[0] <= ' ' || text[len(text)-1] <= ' ' {
		return types.Int128{}, false
	}
	x, valid, fits := decimal.ParseScaled(d.Plain(text), t.Scale)
	return x, valid && fits && decimal.Fits(x, t.Precision)
}

// Quotient returns a / b, correctly rounded. It divides to 62 bits or more, the
// last of which stands for all below it.
func Quotient(a, b uint64) float64 {
	up, down := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a <<= up
	quotient, remainder := bits.Div64(a>>2, a<<62, b<<down)
	return float64(int64(quotient|min(remainder, 1))) * math.Float64frombits(uint64(1023-62-up+down)<<52)
}
