version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam, usetesting]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: scripts/asm/ # avo is made to be imported with a dot
        text: dot-imports
      - linters: [unused] # it cannot see that package handle reaches these through a generic interface
        text: '(field|type) opaque|field inner|\(\*Of\[T\]\)\.place'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
