version: "2"

run:
  timeout: 10m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [depguard]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # The layers, from the bottom. A package imports from its own layer and those below.
      # Tests may reach upwards, for example to build their input from SQL.
      rules:
        values:
          files:
            - "**/internal/types/**"
            - "**/internal/sqlerr/**"
            - "**/internal/collation/**"
            - "**/internal/conf/**"
            - "**/internal/decimal/**"
            - "**/internal/datetime/**"
            - "**/internal/javachar/**"
            - "**/internal/javamath/**"
            - "**/internal/javaregex/**"
            - "**/internal/redact/**"
            - "**/internal/swar/**"
            - "**/internal/termtext/**"
            - "**/internal/variant/**"
            - "!$test"
          deny:
            - &vector {pkg: github.com/firesteel-sql/firesteel/internal/vector}
            - &key {pkg: github.com/firesteel-sql/firesteel/internal/key}
            - &simd {pkg: github.com/firesteel-sql/firesteel/internal/simd}
            - &memory {pkg: github.com/firesteel-sql/firesteel/internal/memory}
            - &ast {pkg: github.com/firesteel-sql/firesteel/internal/ast}
            - &plan {pkg: github.com/firesteel-sql/firesteel/internal/plan}
            - &function {pkg: github.com/firesteel-sql/firesteel/internal/function}
            - &source {pkg: github.com/firesteel-sql/firesteel/internal/source}
            - &parser {pkg: github.com/firesteel-sql/firesteel/internal/parser}
            - &cast {pkg: github.com/firesteel-sql/firesteel/internal/cast}
            - &coerce {pkg: github.com/firesteel-sql/firesteel/internal/coerce}
            - &eval {pkg: github.com/firesteel-sql/firesteel/internal/eval}
            - &codec {pkg: github.com/firesteel-sql/firesteel/internal/codec}
            - &function-plugins {pkg: github.com/firesteel-sql/firesteel/internal/function/}
            - &source-plugins {pkg: github.com/firesteel-sql/firesteel/internal/source/}
            - &resolve {pkg: github.com/firesteel-sql/firesteel/internal/resolve}
            - &optimize {pkg: github.com/firesteel-sql/firesteel/internal/optimize}
            - &exec {pkg: github.com/firesteel-sql/firesteel/internal/exec}
            - &catalog {pkg: github.com/firesteel-sql/firesteel/internal/catalog}
            - &command {pkg: github.com/firesteel-sql/firesteel/internal/command}
            - &session {pkg: github.com/firesteel-sql/firesteel/internal/session}
            - &connect {pkg: github.com/firesteel-sql/firesteel/internal/connect}
            - &ingest {pkg: github.com/firesteel-sql/firesteel/internal/ingest}
            - &shell {pkg: github.com/firesteel-sql/firesteel/internal/shell}
            - &web {pkg: github.com/firesteel-sql/firesteel/internal/web}
            - &root {pkg: github.com/firesteel-sql/firesteel$}
        columns:
          files:
            - "**/internal/vector/**"
            - "**/internal/key/**"
            - "**/internal/simd/**"
            - "**/internal/memory/**"
            - "**/internal/spill/**"
            - "**/internal/wire/**"
            - "**/internal/store/**"
            - "!$test"
          deny: [*ast, *catalog, *plan, *function, *source, *parser, *cast, *coerce, *eval, *codec,
            *function-plugins, *source-plugins, *resolve, *optimize, *exec, *command, *session,
            *connect, *ingest, *shell, *root]
        contracts:
          files:
            - "**/internal/activity/**"
            - "**/internal/ast/**"
            - "**/internal/catalog/**"
            - "**/internal/udf/**"
            - "**/internal/plan/**"
            - "**/internal/coerce/**"
            - "**/internal/function/*.go"
            - "**/internal/source/*.go"
            - "!$test"
          deny: [*parser, *cast, *eval, *codec, *function-plugins, *source-plugins,
            *resolve, *optimize, *exec, *command, *session, *connect, *ingest, *shell, *root]
        machinery:
          files:
            - "**/internal/parser/**"
            - "**/internal/cast/**"
            - "**/internal/eval/**"
            - "**/internal/codec/**"
            - "**/internal/pinot/**"
            - "!$test"
          deny: [*function-plugins, *source-plugins, *resolve, *optimize, *exec, *command, *session,
            *connect, *ingest, *shell, *root]
        plugins:
          files:
            - "**/internal/function/*/**"
            - "**/internal/source/*/**"
            - "**/internal/pyworker/**"
            - "!$test"
          deny: [*resolve, *optimize, *exec, *command, *session, *connect, *ingest, *shell, *root]
        resolve:
          files:
            - "**/internal/resolve/**"
            - "!$test"
          deny: [*optimize, *exec, *command, *session, *connect, *ingest, *shell, *root]
        optimize:
          files:
            - "**/internal/optimize/**"
            - "!$test"
          deny: [*resolve, *exec, *command, *session, *connect, *ingest, *shell, *root]
        exec:
          files:
            - "**/internal/exec/**"
            - "!$test"
          deny: [*resolve, *optimize, *command, *session, *connect, *ingest, *shell, *root]
        distribute:
          files:
            - "**/internal/distribute/**"
            - "!$test"
          deny: [*resolve, *optimize, *exec, *command, *session, *connect, *ingest, *root]
        command:
          files:
            - "**/internal/command/**"
            - "**/internal/cache/**"
            - "**/internal/cluster/*.go"
            - "!$test"
          deny: [*session, *connect, *ingest, *shell, *root]
        session:
          files:
            - "**/internal/session/**"
            - "!$test"
          deny: [*connect, *ingest, *shell, *root]
