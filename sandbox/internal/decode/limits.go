package decode

// Limits on the structure of a module. They leave room for what the Go
// toolchain and clang emit, and stay within what every engine takes.
const (
	maxTypes     = 4096
	maxArity     = 900 // parameters, or results, of one type
	maxImports   = 256
	maxFuncs     = 100_000
	maxGlobals   = 512
	maxExports   = 10_000
	maxName      = 4096
	maxTable     = 1 << 18
	maxSegments  = 200_000
	maxPassive   = 256
	maxPages     = 1 << 16
	maxBody      = 512 << 10 // bytes of one function
	maxLocals    = 30_000    // of one function, with its parameters
	maxAllLocals = 2 << 20
	maxNesting   = 10_000
	maxLoops     = 64 // nested in each other
	maxStack     = 30_000
	maxTargets   = 65_000 // of one br_table

	// The values that validation pushes and pops. One instruction can move
	// maxArity of them, so size alone does not bound them.
	maxWork    = 512 << 10 // of one function
	maxAllWork = 16 << 20
)
