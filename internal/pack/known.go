package pack

// The digests of the packs that this release's recipe builds.
const (
	pythonDigest     = "a9e249524633a385dec02aff56d135ca95bc36e5a73146d4a37c8e519e95dbdc"
	pythonFullDigest = "78b6c32903a98724a2bbcd0ff5edfecbaafb1c50f03366c52cd4ca1c586e0994"
)

// known gives the name of each pack that a release builds, by its digest. None is ever removed.
var known = map[string]string{
	pythonDigest:     Python,
	pythonFullDigest: PythonFull,
}

// Current reports whether the pack is one that this very release builds.
func (p *Pack) Current() bool { return p.Digest == pythonDigest || p.Digest == pythonFullDigest }
