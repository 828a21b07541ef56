BIN ?= bin
DIST ?= dist
# The seed of the property tests. 0 takes a new one for each run.
SEED ?= 1
# The packages to test, then any flags of go test.
TESTS ?= ./...

# The race detector alone needs cgo.
export CGO_ENABLED = 0

# gotestsum ends with a list of the skipped tests, and why each was skipped.
GOTEST = RAPID_SEED=$(SEED) go tool gotestsum --format pkgname --format-hide-empty-pkg -- -count=1

.PHONY: build cluster run test race fuzz lint generate bench soak cluster-demo dist clean

build:
	go build -o $(BIN)/rowfold ./cmd/rowfold

cluster:
	go build -o $(BIN)/rowfold-cluster ./cmd/rowfold-cluster

run: build
	@mkdir -p .cache
	$(BIN)/rowfold gen --rows 1e7 .cache/measurements.txt
	$(BIN)/rowfold -v .cache/measurements.txt

test:
	$(GOTEST) $(TESTS)

race:
	CGO_ENABLED=1 $(GOTEST) -race $(TESTS)

fuzz:
	scripts/fuzz $(FUZZTIME)

lint:
	golangci-lint run ./...
	golangci-lint run --build-tags purego ./...
	cd scripts/asm && golangci-lint run ./...

generate:
	go -C scripts/asm generate ./...

bench: build
	go run ./scripts/bench -rowfold $(BIN)/rowfold $(BENCH)

soak: build
	scripts/soak $(BIN)/rowfold $(KILLS)

cluster-demo:
	scripts/cluster-demo

dist:
	DIST=$(DIST) VERSION=$(VERSION) scripts/dist

clean:
	rm -rf bin dist .cache
