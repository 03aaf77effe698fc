package pack

// The digests of the packs that this release's recipe builds.
const (
	pythonDigest     = "a9e249524633a385dec02aff56d135ca95bc36e5a73146d4a37c8e519e95dbdc"
	pythonFullDigest = "c5591ce59e7f4b78d2b3db6011e1b9d93ebc593d8534eb28532928b990536100"
)

// known gives the name of each pack that a release builds, by its digest. None is ever removed.
var known = map[string]string{
	pythonDigest:     Python,
	pythonFullDigest: PythonFull,
}

// Current reports whether the pack is one that this very release builds.
func (p *Pack) Current() bool { return p.Digest == pythonDigest || p.Digest == pythonFullDigest }
