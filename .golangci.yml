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
      # The layers, from the top. Each rule names a layer's packages, and lets only that layer
      # and those above import them. A package that is named nowhere is in the lowest layer, that
      # of values, so a new one must be added here before it imports more.
      # Tests may reach upwards, for example to build their input from SQL.
      rules:
        doors:
          files: ["**/internal/**", "!$test",
            &doors "!**/internal/{connect,ingest,shell,web,cluster/spark}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel$
            - pkg: github.com/firesteel-sql/firesteel/internal/connect
            - pkg: github.com/firesteel-sql/firesteel/internal/ingest
            - pkg: github.com/firesteel-sql/firesteel/internal/shell
            - pkg: github.com/firesteel-sql/firesteel/internal/web
            - pkg: github.com/firesteel-sql/firesteel/internal/cluster/spark # a client of Spark Connect
        session:
          files: ["**/internal/**", "!$test", *doors,
            &session "!**/internal/session/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/session
        commands:
          files: ["**/internal/**", "!$test", *doors, *session,
            &commands "!**/internal/{command,cache,cluster}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/command
            - pkg: github.com/firesteel-sql/firesteel/internal/cache
            - pkg: github.com/firesteel-sql/firesteel/internal/cluster
        stages:
          files: ["**/internal/**", "!$test", *doors, *session, *commands,
            &stages "!**/internal/{resolve,optimize,distribute,exec}/**"]
          deny:
            - &resolve {pkg: github.com/firesteel-sql/firesteel/internal/resolve}
            - &optimize {pkg: github.com/firesteel-sql/firesteel/internal/optimize}
            - &distribute {pkg: github.com/firesteel-sql/firesteel/internal/distribute}
            - &exec {pkg: github.com/firesteel-sql/firesteel/internal/exec}
        plugins:
          files: ["**/internal/**", "!$test", *doors, *session, *commands, *stages,
            &plugins "!**/internal/{pyworker,function/*,source/*}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/pyworker
            - pkg: github.com/firesteel-sql/firesteel/internal/function/
            - pkg: github.com/firesteel-sql/firesteel/internal/source/
        machinery:
          files: ["**/internal/**", "!$test", *doors, *session, *commands, *stages, *plugins,
            &machinery "!**/internal/{parser,cast,eval,codec,pinot,fuzztest}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/parser
            - pkg: github.com/firesteel-sql/firesteel/internal/cast
            - pkg: github.com/firesteel-sql/firesteel/internal/eval
            - pkg: github.com/firesteel-sql/firesteel/internal/codec
            - pkg: github.com/firesteel-sql/firesteel/internal/pinot
            - pkg: github.com/firesteel-sql/firesteel/internal/fuzztest
        contracts:
          files: ["**/internal/**", "!$test", *doors, *session, *commands, *stages, *plugins, *machinery,
            &contracts "!**/internal/{activity,ast,catalog,coerce,function,plan,source,udf}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/activity
            - pkg: github.com/firesteel-sql/firesteel/internal/ast
            - pkg: github.com/firesteel-sql/firesteel/internal/catalog
            - pkg: github.com/firesteel-sql/firesteel/internal/coerce
            - pkg: github.com/firesteel-sql/firesteel/internal/function
            - pkg: github.com/firesteel-sql/firesteel/internal/plan
            - pkg: github.com/firesteel-sql/firesteel/internal/source
            - pkg: github.com/firesteel-sql/firesteel/internal/udf
        columns:
          files: ["**/internal/**", "!$test", *doors, *session, *commands, *stages, *plugins, *machinery, *contracts,
            &columns "!**/internal/{key,memory,simd,sparkhash,spill,store,vector,wire}/**"]
          deny:
            - pkg: github.com/firesteel-sql/firesteel/internal/key
            - pkg: github.com/firesteel-sql/firesteel/internal/memory
            - pkg: github.com/firesteel-sql/firesteel/internal/simd
            - pkg: github.com/firesteel-sql/firesteel/internal/sparkhash
            - pkg: github.com/firesteel-sql/firesteel/internal/spill
            - pkg: github.com/firesteel-sql/firesteel/internal/store
            - pkg: github.com/firesteel-sql/firesteel/internal/vector
            - pkg: github.com/firesteel-sql/firesteel/internal/wire
        # No stage imports another.
        resolve:
          files: ["**/internal/resolve/**", "!$test"]
          deny: [*optimize, *distribute, *exec]
        optimize:
          files: ["**/internal/optimize/**", "!$test"]
          deny: [*resolve, *distribute, *exec]
        distribute:
          files: ["**/internal/distribute/**", "!$test"]
          deny: [*resolve, *optimize, *exec]
        exec:
          files: ["**/internal/exec/**", "!$test"]
          deny: [*resolve, *optimize, *distribute]
