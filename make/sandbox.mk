.PHONY: fuzz-sandbox interop-sandbox

FUZZTIME ?= 5m

fuzz:: fuzz-sandbox

# An input takes milliseconds, so Go's default of a minute to shrink each new
# one would use up the run.
fuzz-sandbox:
	for target in FuzzDecode FuzzRestore FuzzEngines; do \
		go test ./sandbox -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x || exit 1; \
	done

interop-sandbox:
	@echo 'int main(void) { return 0; }' | clang --target=wasm32-wasi -x c -o /dev/null - || \
		{ echo 'needs clang for WASI; on Debian: apt-get install clang lld wasi-libc libclang-rt-dev-wasm32'; exit 1; }
	ORRERY_INTEROP=1 go test ./sandbox -count 1 -run TestClangProgram
