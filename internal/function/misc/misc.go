// Package misc holds hashes, random numbers, and the functions that tell about
// the query and the session.
package misc

import (
	"os/user"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(sampleKeeps, sampleCopies)
	r.AddScalars(murmurHash, xxHash, md5Digest, sha1Digest, sha2Digest, checksum, uniform, gaussian, rowID, partitionID,
		typeOf, raiseError, assertTrue, version, currentSchema, currentCatalog, currentUser, currentPath, uuid, randomText, randomInRange)
	r.AddScalars(dataFrameFunctions()...)
}

func text(s string) *plan.Literal { return &plan.Literal{Value: s, Result: types.String} }

var typeOf = function.Scalar{
	Name:    "typeof",
	Doc:     "Returns the name of its argument's type.",
	Example: function.Example{SQL: "typeof(array(1))", Want: "array<int>"},
	Args:    function.Args(function.Any),
	Rewrite: func(b *function.Binding) (plan.Expr, error) { return text(b.Args[0].Type().String()), nil },
}

var errRaised = sqlerr.Define("USER_RAISED_EXCEPTION", "P0001", sqlerr.Runtime, "<errorMessage>")
var errRaisedPlain = sqlerr.Define("_LEGACY_ERROR_USER_RAISED_EXCEPTION", "P0001", sqlerr.Runtime, "<errorMessage>")

func raisedCondition(settings *conf.Settings) sqlerr.Condition {
	if settings.PlainRaisedErrors {
		return errRaisedPlain
	}
	return errRaised
}

var raiseError = function.Scalar{
	Name:    "raise_error",
	Doc:     "Fails the query with a message.",
	Example: function.Example{SQL: "if(1 < 2, 'fine', raise_error('broken'))", Want: "fine"},
	Args:    function.Args(types.String),
	Result:  types.Null,
	Null:    function.Nullable,
	Label: func(b *function.Binding) string {
		return "raise_error(" + raisedCondition(b.Settings).Name + ", map(errorMessage, " + b.Labels[0] + "))"
	},
	Kernel: function.Implementation{Traits: plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		return func(_ *vector.Vector, in *vector.Batch) error {
			message, ok := in.Columns[0].Value(0).(string)
			if !ok {
				message = "null"
			}
			return raisedCondition(call.Settings).New("errorMessage", message)
		}, nil
	}},
}

var assertTrue = function.Scalar{
	Name:    "assert_true",
	Doc:     "Returns NULL if the condition is true, and otherwise fails the query.",
	Example: function.Example{SQL: "assert_true(1 < 2)", Want: "NULL"},
	Args:    function.Args(function.Uncast(types.Boolean), function.Optional(types.String)),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		if len(b.Args) == 1 {
			const mostQuoted = 1 << 16 // the label holds the message too, and would double in nested calls
			message := "'" + b.Labels[0][:min(len(b.Labels[0]), mostQuoted)] + "' is not true!"
			b.Args, b.Labels = append(b.Args, text(message)), append(b.Labels, message)
		}
		failure, err := b.Call("raise_error", b.Args[1])
		return &plan.Case{Conditions: b.Args[:1], Results: []plan.Expr{plan.Null(types.Null)}, Else: failure}, err
	},
}

var (
	version = fact("version", nil, "the release of Spark that Firesteel follows, and a revision", func() string {
		return conf.SparkVersion + " firesteel"
	})
	currentSchema = function.Scalar{
		Name: "current_schema", Aliases: []string{"current_database"}, Doc: "Returns the current database.",
		Example: function.Example{SQL: "current_schema()", Want: "default"},
		Rewrite: func(b *function.Binding) (plan.Expr, error) { return text(b.Database), nil },
		Label:   function.Named("current_schema"),
	}
	currentPath = function.Scalar{
		Name: "current_path", Doc: "Returns the schemas in which names are looked for.",
		Example: function.Example{SQL: "current_path()", Want: "system.builtin,system.session,spark_catalog.default"},
		Rewrite: func(b *function.Binding) (plan.Expr, error) {
			return text("system.builtin,system.session,spark_catalog." + types.QuoteIfNeeded(b.Database)), nil
		},
	}
	currentCatalog = fact("current_catalog", nil, "the current catalog", func() string { return "spark_catalog" })
	currentUser    = fact("current_user", []string{"user", "session_user"}, "the user that runs the engine", userName)
)

func fact(name string, aliases []string, meaning string, value func() string) function.Scalar {
	return function.Scalar{
		Name:    name,
		Aliases: aliases,
		Doc:     "Returns " + meaning + ".",
		Example: function.Example{SQL: "typeof(" + name + "())", Want: "string"},
		Rewrite: func(*function.Binding) (plan.Expr, error) { return text(value()), nil },
	}
}

func userName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "unknown"
}
