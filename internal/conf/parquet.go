package conf

import "strings"

// Parquet is the settings under spark.sql.parquet, in upper case.
type Parquet struct {
	Codec          string // compression.codec
	Timestamps     string // outputTimestampType
	DatetimeRebase string // datetimeRebaseModeInRead
	Int96Rebase    string // int96RebaseModeInRead
}

var (
	defaultParquet = Parquet{Codec: "SNAPPY", Timestamps: "INT96", DatetimeRebase: "CORRECTED", Int96Rebase: "CORRECTED"}

	parquetCodec = parquetChoice(func(p *Parquet) *string { return &p.Codec },
		"none", "uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "lz4_raw", "zstd")
	parquetTimestamps = parquetChoice(func(p *Parquet) *string { return &p.Timestamps },
		"INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS")
	parquetDatetimeRebase = parquetChoice(func(p *Parquet) *string { return &p.DatetimeRebase }, "EXCEPTION", "LEGACY", "CORRECTED")
	parquetInt96Rebase    = parquetChoice(func(p *Parquet) *string { return &p.Int96Rebase }, "EXCEPTION", "LEGACY", "CORRECTED")
)

func parquetChoice(field func(*Parquet) *string, options ...string) parser {
	return func(settings *Settings, key, value string) error {
		*field(&settings.Parquet) = strings.ToUpper(value)
		return oneOf(options...)(settings, key, value)
	}
}
