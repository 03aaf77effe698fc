package recipe

import (
	"context"
	"io"
	"path"
	"strings"
)

const (
	sitePackages = "root/" + library + "/site-packages/"
	crateFolder  = "pydantic-core"
)

// withPydantic is the pack python-full.
var withPydantic = variant{
	sources:  append([]source{pydanticCoreSource, rustLibrarySource}, pydanticWheels...),
	modules:  []string{"pydantic_core._pydantic_core=PyInit__pydantic_core"},
	archives: []string{path.Join(crateFolder, rustOutput, "lib_pydantic_core.a")},
	check: func(ctx context.Context) error {
		_, err := findRust(ctx)
		return err
	},
	prepare: (*build).pydantic,
}

func (b *build) pydantic(ctx context.Context, python *interpreter) error {
	for _, wheel := range pydanticWheels {
		if err := b.unpack(ctx, wheel, b.sortWheel); err != nil {
			return err
		}
	}
	if err := b.unpack(ctx, pydanticCoreSource, into(b.path(crateFolder), nil)); err != nil {
		return err
	}
	about := strings.TrimSuffix(pydanticCoreSource.file, ".tar.gz") + ".dist-info/"
	for from, to := range map[string]string{
		"python/pydantic_core/__init__.py":    sitePackages + "pydantic_core/__init__.py",
		"python/pydantic_core/core_schema.py": sitePackages + "pydantic_core/core_schema.py",
		"PKG-INFO":                            sitePackages + about + "METADATA",
		"LICENSE":                             "licences/" + about + "LICENSE",
	} {
		if err := b.copy(path.Join(crateFolder, from), to); err != nil {
			return err
		}
	}
	// The crate includes a file that its build script would need a Python to write.
	if err := python.run(ctx, nil, `import runpy; runpy.run_path("/work/`+crateFolder+`/generate_self_schema.py", run_name="__main__")`); err != nil {
		return err
	}
	return b.cargo(ctx, crateFolder)
}

func (b *build) sortWheel(name string, content io.Reader) error {
	folder, _, _ := strings.Cut(name, "/")
	switch {
	case isLicence(name):
		return create(b.path(path.Join("licences", folder, path.Base(name))), content)
	case path.Base(name) == "RECORD": // it lists sources, which a pack lacks
		return nil
	}
	return create(b.path(sitePackages+name), content)
}

func isLicence(name string) bool {
	base := strings.ToUpper(path.Base(name))
	return strings.HasPrefix(base, "LICENSE") || strings.HasPrefix(base, "COPYING")
}
