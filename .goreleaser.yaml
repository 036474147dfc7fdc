version: 2
project_name: reprise

before:
  hooks:
    - rm -rf build
    - go build -ldflags "-X main.version={{ .Version }}" -o build/reprise ./cmd/reprise
    - build/reprise docs --man build/man
    - sh -c 'gzip -n build/man/*.1'
    - sh -c 'mkdir build/completions && for shell in bash zsh fish; do build/reprise completion $shell >build/completions/reprise.$shell; done'

builds:
  - main: ./cmd/reprise
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README.md
      - reprise.schema.json
      - deploy
      - {src: build/completions/*, dst: completions}
      - {src: build/man/*, dst: man}

nfpms:
  - formats: [deb]
    description: Recover from a payment outage with no second charge
    homepage: https://github.com/reprise/reprise
    maintainer: The reprise maintainers
    license: MIT
    section: admin
    # Only the demo and "journal: embedded" start a server.
    suggests: [postgresql]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/reprise/copyright}
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/reprise.bash, dst: /usr/share/bash-completion/completions/reprise}
      - {src: build/completions/reprise.zsh, dst: /usr/share/zsh/vendor-completions/_reprise}
      - {src: build/completions/reprise.fish, dst: /usr/share/fish/vendor_completions.d/reprise.fish}

checksum:
  name_template: checksums.txt

release:
  github: {owner: reprise, name: reprise}
