.PHONY: help build short test stacks ci docs faults history bench snapshot

help: ## List the targets
	@sed -n 's/:.*## /\t/p' Makefile | grep -v sed | expand -t 10

build: ## Build ./reprise
	go build -o reprise ./cmd/reprise

short: ## Run the tests that need no server
	go test -short ./...

test: ## Run the tests, but for those that need PHP, a broker or much time
	go test ./...

stacks: ## Run every test
	go test -tags stacks -timeout 40m ./...

ci: ## Install what the tests need, then check format, types, lint and tests
	.ci/run

docs: ## Regenerate docs/cli.md, and the tables of docs/configuration.md
	go run ./cmd/reprise docs --markdown docs/cli.md --keys docs/configuration.md

faults: ## Run the fault suite with 1,000 seeded scenarios
	go test -tags stacks ./test/faults -count 1 -v -timeout 2h -scenarios 1000

history: ## Run the history test with 10,000 seeded sequences
	go test ./test/history -count 1 -v -timeout 1h -sequences 10000

bench: ## Run reprise beside the frameworks' own commands
	go run ./test/bench

snapshot: ## Build the release files into dist/, and publish nothing
	goreleaser release --snapshot --clean
