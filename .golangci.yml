version: "2"
run:
  build-tags: [crashpoints, medusa, profile, stacks]
formatters:
  enable: [gofmt]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Helpers of tests may import anything, as tests do.
      - {path: 'test/|testkit/|_test\.go$', linters: [depguard]}
      # Tests hold slips and French on purpose, and state a promise as "not (all of these)".
      - {path: '_test\.go$', linters: [misspell]}
      - {path: '_test\.go$', text: QF1001}
      # "p.Filter.Check" says what is checked, and "p.Check" would not.
      - {linters: [staticcheck], text: 'QF1008: .* "Filter"'}
  settings:
    depguard:
      # Imports point down the layout in docs/architecture.md. Each rule names a package and those below it.
      rules:
        testkit:
          files: ["**/internal/{demo,desk,term,daemon,report,setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/testkit, desc: it is higher in the layout}]
        demo:
          files: ["**/internal/{desk,term,daemon,report,setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/demo, desc: it is higher in the layout}]
        desk:
          files: ["**/internal/{term,daemon,report,setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/desk, desc: it is higher in the layout}]
        term:
          files: ["**/internal/{daemon,report,setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/term, desc: it is higher in the layout}]
        daemon:
          files: ["**/internal/{report,setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/daemon, desc: it is higher in the layout}]
        report:
          files: ["**/internal/{setup,ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/report, desc: it is higher in the layout}]
        setup:
          files: ["**/internal/{ops,wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/setup, desc: it is higher in the layout}]
        ops:
          files: ["**/internal/{wire,status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/ops, desc: it is higher in the layout}]
        wire:
          files: ["**/internal/{status,purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/wire, desc: it is higher in the layout}]
        status:
          files: ["**/internal/{purge,replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/status, desc: it is higher in the layout}]
        purge:
          files: ["**/internal/{replay,reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/purge, desc: it is higher in the layout}]
        replay:
          files: ["**/internal/{reconcile,change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/replay, desc: it is higher in the layout}]
        reconcile:
          files: ["**/internal/{change,preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/reconcile, desc: it is higher in the layout}]
        change:
          files: ["**/internal/{preview,replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/change, desc: it is higher in the layout}]
        preview:
          files: ["**/internal/{replicas,audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/preview, desc: it is higher in the layout}]
        replicas:
          files: ["**/internal/{audit,kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/replicas, desc: it is higher in the layout}]
        audit:
          files: ["**/internal/{kit,providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/audit, desc: it is higher in the layout}]
        kit:
          files: ["**/internal/{providers,queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/kit, desc: it is higher in the layout}]
        providers:
          files: ["**/internal/{queues,form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/providers, desc: it is higher in the layout}]
        queues:
          files: ["**/internal/{form,words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/queues, desc: it is higher in the layout}]
        form:
          files: ["**/internal/{words,intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/form, desc: it is higher in the layout}]
        words:
          files: ["**/internal/{intentions,call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/words, desc: it is higher in the layout}]
        intentions:
          files: ["**/internal/{call,sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/intentions, desc: it is higher in the layout}]
        call:
          files: ["**/internal/{sheet,sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/call, desc: it is higher in the layout}]
        sheet:
          files: ["**/internal/{sqldb,config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/sheet, desc: it is higher in the layout}]
        sqldb:
          files: ["**/internal/{config,classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/sqldb, desc: it is higher in the layout}]
        config:
          files: ["**/internal/{classify,dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/config, desc: it is higher in the layout}]
        classify:
          files: ["**/internal/{dossier,clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/classify, desc: it is higher in the layout}]
        dossier:
          files: ["**/internal/{clock,pgembed}/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/dossier, desc: it is higher in the layout}]
        clock:
          files: ["**/internal/pgembed/**"]
          deny: [{pkg: github.com/reprise/reprise/internal/clock, desc: it is higher in the layout}]
        adapters:
          files: [$all, "!**/internal/{wire,providers,queues}/**"]
          deny:
            - {pkg: github.com/reprise/reprise/internal/providers/httpjson, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/providers/mollie, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/providers/presets, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/providers/sqlprovider, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/providers/statement, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/providers/stripe, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/bullmq, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/sidekiq, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/laravel, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/rabbitmq, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/river, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/symfony, desc: only wire imports adapters}
            - {pkg: github.com/reprise/reprise/internal/queues/table, desc: only wire imports adapters}
        terminal:
          files: ["**/internal/**", "!**/internal/term/**"]
          deny:
            - {pkg: github.com/charmbracelet, desc: only term draws on a terminal}
            - {pkg: github.com/olekukonko/tablewriter, desc: only term draws on a terminal}
            - {pkg: github.com/vbauerster/mpb, desc: only term draws on a terminal}
        river:
          files: ["**/{cmd,internal}/**", "!**/internal/daemon/**"]
          deny: [{pkg: github.com/riverqueue/river, desc: only daemon links River}]
