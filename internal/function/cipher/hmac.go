package cipher

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errAlgorithm = badParameter("HMAC_ALGORITHM", "expects 'SHA-224', 'SHA-256', 'SHA-384', 'SHA-512', 'SHA-1' or 'MD5', but got <algorithm>.")
	errEmptyKey  = badParameter("HMAC_CRYPTO_ERROR", "<detailMessage>")
)

var keyedHash = function.Scalar{
	Name:    "hmac",
	Doc:     "Returns the HMAC of a key and a message, with SHA-256 or else SHA-224, SHA-384, SHA-512, SHA-1 or MD5.",
	Example: function.Example{SQL: "hex(hmac('key', 'message', 'SHA-1'))", Want: "2088DF74D5F2146B48146CAF4965377E9D0BE3A4"},
	Args:    function.Args(types.Binary, types.Binary, function.Default(types.String, "SHA-256")),
	Result:  types.Binary,
	Null:    function.Nullable,
	Failure: function.Raise,
	Kernel: function.PerCallFallible(func(*plan.Call) (function.Implementation, error) {
		var mac hash.Hash
		var lastKey, lastAlgorithm string
		return function.TernaryAppendFallible(func(dst []byte, key, message, algorithm string) (_ []byte, err error) {
			if mac == nil || key != lastKey || algorithm != lastAlgorithm {
				lastKey, lastAlgorithm = strings.Clone(key), strings.Clone(algorithm)
				if mac, err = newMAC(lastKey, lastAlgorithm); err != nil {
					return dst, err
				}
			}
			mac.Reset()
			mac.Write(hot.Bytes(message))
			return mac.Sum(dst), nil
		}), nil
	}),
}

func newMAC(key, algorithm string) (hash.Hash, error) {
	var digest func() hash.Hash
	switch strings.ToUpper(algorithm) {
	case "SHA-224", "SHA224":
		digest = sha256.New224
	case "SHA-256", "SHA256":
		digest = sha256.New
	case "SHA-384", "SHA384":
		digest = sha512.New384
	case "SHA-512", "SHA512":
		digest = sha512.New
	case "SHA-1", "SHA1":
		digest = sha1.New
	case "MD5":
		digest = md5.New
	default:
		return nil, errAlgorithm.New("parameter", "`algorithm`", "functionName", "`hmac`", "algorithm", "'"+algorithm+"'")
	}
	if key == "" {
		return nil, errEmptyKey.New("parameter", "`key`", "functionName", "`hmac`", "detailMessage", "Empty key")
	}
	return hmac.New(digest, []byte(key)), nil
}
