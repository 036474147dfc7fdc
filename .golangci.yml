version: "2"
run:
  build-tags: [crashpoints]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
