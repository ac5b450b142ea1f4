# docs/development.md describes each target. Each installs what it lacks.

# One setting for the binary and the tests, so that each package is compiled once.
export CGO_ENABLED := 0
NPM := npm --prefix web/ui
NPM_PACKAGES := web/ui/node_modules/.package-lock.json
PTXAS := PLAYGROUND_PTXAS="$$(scripts/nvidia ptxas)"
NVCC := PLAYGROUND_NVCC="$$(scripts/nvidia nvcc)"
# lint-go runs vet. Most tests compile wasm, whose garbage is a sixth of their time at the collector's usual pace.
GO_TEST := GOGC=400 go test -vet=off
PROGRAMS := 2000
FUZZTIME := 10m
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# By default the fuzzer spends up to a minute shrinking each new input.
FUZZ = -fuzztime $(FUZZTIME) -fuzzminimizetime 20x

.PHONY: run build tools generate bundle dist gpu-check test test-go test-ui test-browser test-firefox test-toolchains test-cuda test-libraries test-workers lint lint-go lint-ui lint-c fuzz load bench bench-go clean

run: need-clang need-cxx build
	./playground serve $(ARGS)

build: need-go
	go build -o playground ./cmd/playground

generate: need-go
	go generate ./internal/dev/tsgen

bundle: $(NPM_PACKAGES)
	$(NPM) run bundle

dist: need-go
	scripts/dist $(TARGETS)

gpu-check: need-go need-clang
	rm -rf dist/gpu-check
	BOX_ARCH=$(BOX_ARCH) scripts/gpu-check dist/gpu-check
	@if [ -z "$(BOX_ARCH)" ] && command -v nvidia-smi >/dev/null; then dist/gpu-check/check $(ARGS); else \
		echo "Nothing has been checked yet. Copy dist/gpu-check to a Linux box with NVIDIA's driver, and there run: gpu-check/check"; fi

tools: need-clang need-cxx need-cc need-sanitizers need-csmith need-pytest need-chromium $(NPM_PACKAGES)

test: test-go test-ui test-browser

test-go: need-go need-clang need-cxx need-cc need-sanitizers need-csmith need-pytest
	PLAYGROUND_PYTHON="$$(scripts/need pytest)" $(GO_TEST) -timeout 20m ./...

test-ui: $(NPM_PACKAGES)
	$(NPM) test

test-browser: $(NPM_PACKAGES) need-clang need-cxx need-chromium build
	PLAYGROUND_CHROMIUM="$$(scripts/need chromium)" $(NPM) run test:browser

test-firefox: $(NPM_PACKAGES) need-clang need-firefox build
	PLAYGROUND_FIREFOX="$$(scripts/need firefox)" $(NPM) run test:firefox

# TESTED_CLANG is a release with which test-go has run the corpus already.
test-toolchains: need-go need-clang-19 need-clang-22 need-gxx
	@scripts/nvidia ptxas >/dev/null && scripts/nvidia nvcc >/dev/null
	$(PTXAS) PLAYGROUND_CLANG=clang-19 $(GO_TEST) -tags ptxas -run Ptxas ./wasmhost/internal/conformance
	$(PTXAS) PLAYGROUND_CLANG=clang-22 $(GO_TEST) -tags ptxas -run PtxasAcceptsThePrograms ./wasmhost/internal/conformance
	headers="$$(scripts/nvidia headers)" && PLAYGROUND_CUDA_HEADERS="$$headers" $(GO_TEST) -tags ptxas -run 'TestHeadersMatchTheToolkit|TestOccupancyMatchesTheToolkit' ./internal/cuda
	nvdisasm="$$(scripts/nvidia nvdisasm)" && PLAYGROUND_NVDISASM="$$nvdisasm" $(PTXAS) $(GO_TEST) -tags ptxas -run TestAssembler ./cmd/playground
	$(NVCC) $(GO_TEST) -tags ptxas ./internal/dev/differential/nvcc
	$(NVCC) $(GO_TEST) -run 'TestExecutable$$' ./internal/run -nvcc
	PLAYGROUND_CLANG=clang-19 $(GO_TEST) -run 'TestCUDA$$/corpus/ok/two-streams' ./internal/run -cuda-corpus -simd '^$$'
	for release in $(filter-out $(TESTED_CLANG),19 22); do PLAYGROUND_CLANG=clang-$$release $(GO_TEST) -run TestMeshes/corpus ./internal/run -simd '^$$' || exit; done

test-cuda: need-go need-clang-19 need-clang-22 need-cxx
	PLAYGROUND_CLANG=clang-19 go test -timeout 0 -run 'TestCUDA$$' ./internal/run -cuda-corpus -simd '^$$'
	PLAYGROUND_CLANG=clang-22 go test -timeout 0 -run 'TestCUDA$$' ./internal/run -cuda-corpus -simd '^$$'

test-libraries: need-go need-clang need-gxx need-cmake
	@scripts/nvidia nvcc >/dev/null
	$(NVCC) $(GO_TEST) -count 1 -tags ptxas -run TestCMakeRecipe ./cmd/playground
	cutlass="$$(scripts/nvidia cutlass)" && for version in nvcc nvcc12; do nvcc="$$(scripts/nvidia $$version)" && \
		PLAYGROUND_NVCC="$$nvcc" PLAYGROUND_CUTLASS="$$cutlass" $(GO_TEST) -timeout 0 -run 'TestNvcc|TestExecutable' ./internal/run \
		-nvcc -simd '^$$' -nvcc-builds "$(CURDIR)/.tools/nvcc-builds" || exit; done

test-workers: need-go need-clang need-cc
	go test -count 1 -timeout 0 -v -run 'TestWorkers' ./cmd/playground -whole
	go test -count 1 -timeout 0 -v -run TestWholeFolder ./internal/dev/gpucheck -whole

.PHONY: test-triton
test-libraries: test-triton
test-triton: need-clang build
	mkdir -p .tools
	python="$$(scripts/triton)" && "$$python" testdata/triton/generate.py >.tools/triton.txtar
	./playground check .tools/triton.txtar

lint: lint-go lint-ui lint-c

# A shared cache would answer with the paths of another checkout.
lint-go: need-go
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" "$$(scripts/golangci-lint)" run
	go mod tidy -diff
	go run ./internal/dev/tsgen -check web/ui/src/protocol.ts

lint-ui: $(NPM_PACKAGES)
	$(NPM) run lint

lint-c: need-clang
	scripts/lint-c

fuzz: need-go need-clang need-cc need-csmith
	go test -timeout 0 -run 'Instructions|Shapes' ./wasmhost/internal/conformance -rounds 44
	go test -timeout 0 -v ./internal/dev/differential -programs $(PROGRAMS) $(ARGS)
	go test -timeout 0 ./internal/dev/differential/rings -cases 500
	go test -timeout 0 -run TestMeshes ./internal/run -simd .
	go test -run '^$$' -fuzz FuzzParse $(FUZZ) ./ptx
	go test -run '^$$' -fuzz FuzzLower $(FUZZ) ./wasmhost
	go test -run '^$$' -fuzz FuzzParse $(FUZZ) ./internal/mesh

load: need-go need-clang
	go test -count 1 -timeout 0 -v -run TestLoad ./cmd/playground -load 2m $(ARGS)

bench: need-clang need-cxx need-cc need-opencl need-oclgrind need-pocl build
	@go run ./internal/dev/peers $(ARGS)

bench-go: need-go need-clang
	go test -run '^$$' -bench . -benchmem -p 1 $(ARGS) ./...

clean:
	rm -rf playground dist .tools web/ui/build web/ui/node_modules

$(NPM_PACKAGES): web/ui/package.json web/ui/package-lock.json | need-node
	$(NPM) ci --include=dev

need-%:
	@scripts/need $* >/dev/null

# apt takes one install at a time.
.NOTPARALLEL:
