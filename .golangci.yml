version: "2"

run:
  # Several checkouts or terminals may lint at once.
  allow-parallel-runners: true
  build-tags: [ptxas]

linters:
  default: standard
  enable:
    - depguard
    - revive
  settings:
    # Imports go one way. Each room may import the project's packages that are listed for it, and no others. Tests are free.
    depguard:
      rules:
        event:
          list-mode: lax
          files: ["${base-path}/internal/event/**", "!$test"]
          allow: [meshplayground/internal/event]
          deny: &others [{pkg: meshplayground, desc: imports go down the table of rooms in docs/architecture.md}]
        sandbox:
          list-mode: lax
          files: ["${base-path}/internal/sandbox/**", "!$test"]
          allow: [meshplayground/internal/sandbox]
          deny: *others
        report:
          list-mode: lax
          files: ["${base-path}/internal/report/**", "!$test"]
          allow: [meshplayground/internal/report, meshplayground/internal/event]
          deny: *others
        compare:
          list-mode: lax
          files: ["${base-path}/internal/compare/**", "!$test"]
          allow: [meshplayground/internal/event]
          deny: *others
        mesh:
          list-mode: lax
          files: ["${base-path}/internal/mesh/**", "!$test"]
          allow: [meshplayground/internal/mesh, meshplayground/internal/event]
          deny: *others
        rt:
          list-mode: lax
          files: ["${base-path}/rt/**", "!$test", "!**/rt/internal/gen/**"]
          allow: [meshplayground/rt]
          deny: *others
        ptx:
          list-mode: lax
          files: ["${base-path}/ptx/**", "!$test"]
          allow: [meshplayground/ptx, meshplayground/internal/event]
          deny: *others
        wasmhost:
          list-mode: lax
          files: ["${base-path}/wasmhost/**", "!$test"]
          allow: [meshplayground/wasmhost, meshplayground/internal/event, meshplayground/ptx/matrix, meshplayground/ptx/ptxtree, meshplayground/ptx/symbol]
          deny: *others
        wire:
          list-mode: lax
          files: ["${base-path}/internal/wire/**", "!$test"]
          allow: [meshplayground/internal/wire, meshplayground/internal/event, meshplayground/internal/mesh]
          deny: *others
        clang:
          list-mode: lax
          files: ["${base-path}/internal/clang/**", "!$test"]
          allow: [meshplayground/internal/clang, meshplayground/ptx/symbol, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/sandbox, meshplayground/rt]
          deny: *others
        device:
          list-mode: lax
          files: ["${base-path}/internal/device/**", "!$test"]
          allow: [meshplayground/internal/device, meshplayground/internal/event, meshplayground/internal/sandbox, meshplayground/ptx]
          deny: *others
        sim:
          list-mode: lax
          files: ["${base-path}/sim/**", "!$test"]
          allow: [meshplayground/sim, meshplayground/internal/event, meshplayground/internal/device, meshplayground/ptx, meshplayground/wasmhost]
          deny: *others
        host:
          list-mode: lax
          files: ["${base-path}/internal/host/**", "!$test"]
          allow: [meshplayground/internal/host, meshplayground/internal/cuda, meshplayground/ptx/symbol, meshplayground/ptx/ptxtree, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/clang, meshplayground/internal/device, meshplayground/sim, meshplayground/wasmhost/lanes]
          deny: *others
        cuda:
          list-mode: lax
          files: ["${base-path}/internal/cuda/**", "!$test"]
          allow: [meshplayground/internal/cuda, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/sandbox, meshplayground/internal/device, meshplayground/ptx]
          deny: *others
        run:
          list-mode: lax
          files: ["${base-path}/internal/run/**", "!$test"]
          allow: [meshplayground/internal/run, meshplayground/internal/cuda, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/wire, meshplayground/internal/sandbox, meshplayground/internal/clang, meshplayground/internal/device, meshplayground/internal/host, meshplayground/ptx, meshplayground/sim, meshplayground/wasmhost]
          deny: *others
        jobs:
          list-mode: lax
          files: ["${base-path}/internal/jobs/**", "!$test"]
          allow: [meshplayground/internal/jobs, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/wire, meshplayground/internal/sandbox, meshplayground/internal/run]
          deny: *others
        tutorials:
          list-mode: lax
          files: ["${base-path}/tutorials/**", "!$test"]
          allow: [meshplayground/tutorials, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/wire, meshplayground/internal/report, meshplayground/internal/host, meshplayground/internal/run]
          deny: *others
        web:
          list-mode: lax
          files: ["${base-path}/web/**", "!$test"]
          allow: [meshplayground/web, meshplayground/internal/compare, meshplayground/internal/event, meshplayground/internal/mesh, meshplayground/internal/wire, meshplayground/internal/sandbox, meshplayground/internal/run, meshplayground/internal/jobs, meshplayground/rt, meshplayground/tutorials, meshplayground/examples]
          deny: *others
  exclusions:
    rules:
      # The library has moved to a new path, and its old one marks every name as deprecated.
      - linters: [staticcheck]
        path: ^(internal/wire/socket/|web/|cmd/playground/load_)
        text: 'SA1019: .*coder now maintains this library'
      # The linter forgets at random that t.Fatal does not return (golangci-lint#5979). A test that does follow a nil fails anyway.
      - linters: [staticcheck]
        path: _test\.go$
        text: SA5011

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
