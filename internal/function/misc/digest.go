package misc

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var md5Digest = function.Scalar{
	Name:    "md5",
	Doc:     "Returns the MD5 digest, in hexadecimal.",
	Example: function.Example{SQL: "md5('a')", Want: "0cc175b9c0f1b6a831c399e269772661"},
	Args:    function.Args(types.Binary),
	Result:  types.String,
	Kernel: function.UnaryAppend(func(dst []byte, s string) []byte {
		digest := md5.Sum(hot.Bytes(s))
		return hex.AppendEncode(dst, digest[:])
	}),
}

var sha1Digest = function.Scalar{
	Name:    "sha1",
	Aliases: []string{"sha"},
	Doc:     "Returns the SHA-1 digest, in hexadecimal.",
	Example: function.Example{SQL: "sha1('a')", Want: "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"},
	Args:    function.Args(types.Binary),
	Result:  types.String,
	Kernel: function.UnaryAppend(func(dst []byte, s string) []byte {
		digest := sha1.Sum(hot.Bytes(s))
		return hex.AppendEncode(dst, digest[:])
	}),
}

var sha2Digest = function.Scalar{
	Name:    "sha2",
	Doc:     "Returns the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; NULL for another size.",
	Example: function.Example{SQL: "left(sha2('a', 256), 8)", Want: "ca978112"},
	Args:    function.Args(types.Binary, types.Int),
	Result:  types.String,
	Failure: function.Try,
	Kernel: function.BinaryAppendFallible(func(dst []byte, s string, size int32) ([]byte, error) {
		switch size {
		case 224:
			digest := sha256.Sum224(hot.Bytes(s))
			return hex.AppendEncode(dst, digest[:]), nil
		case 0, 256:
			digest := sha256.Sum256(hot.Bytes(s))
			return hex.AppendEncode(dst, digest[:]), nil
		case 384:
			digest := sha512.Sum384(hot.Bytes(s))
			return hex.AppendEncode(dst, digest[:]), nil
		case 512:
			digest := sha512.Sum512(hot.Bytes(s))
			return hex.AppendEncode(dst, digest[:]), nil
		}
		return dst, function.ErrNull
	}),
}

var checksum = function.Scalar{
	Name:    "crc32",
	Doc:     "Returns the CRC-32 checksum.",
	Example: function.Example{SQL: "crc32('a')", Want: "3904355907"},
	Args:    function.Args(types.Binary),
	Result:  types.Long,
	Kernel:  function.Unary(func(s string) int64 { return int64(crc32.ChecksumIEEE(hot.Bytes(s))) }),
}
