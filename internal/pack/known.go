package pack

// The digests of the packs that this release's recipe builds.
const (
	pythonDigest     = "f11036d97008baf28e76f86a306cc672d1529d81ba91fffb8305447f9dce227c"
	pythonFullDigest = "1"
)

// known gives the name of each pack that a release builds, by its digest. None is ever removed.
var known = map[string]string{
	pythonDigest:     Python,
	pythonFullDigest: PythonFull,
}

// Current reports whether the pack is one that this very release builds.
func (p *Pack) Current() bool { return p.Digest == pythonDigest || p.Digest == pythonFullDigest }
