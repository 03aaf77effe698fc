package recipe

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	rustTarget = "wasm32-wasip1"
	rustOutput = "target/" + rustTarget + "/release"
	rustFlags  = "-Ctarget-cpu=mvp -Ctarget-feature=+bulk-memory,+sign-ext,+nontrapping-fptoint,+mutable-globals -Clink-self-contained=no"

	pyo3Config = "implementation=CPython\nversion=3.13\nshared=false\nabi3=false\npointer_width=32\nsuppress_build_script_link_lines=true\n"
)

// findRust returns the folder of the pinned version's cargo and rustc, from rustup or else on the path.
func findRust(ctx context.Context) (string, error) {
	ask := func(args ...string) string {
		cmd := exec.CommandContext(ctx, "rustc", args...)
		cmd.Env = append(os.Environ(), "RUSTUP_TOOLCHAIN="+rustVersion, "RUSTUP_AUTO_INSTALL=0")
		out, _ := cmd.Output() // any failure is a missing compiler
		return strings.TrimSpace(string(out))
	}
	if !strings.HasPrefix(ask("--version"), "rustc "+rustVersion+" ") {
		return "", fmt.Errorf("building it needs Rust %s: run `rustup toolchain install %[1]s --profile minimal`, or install a ready pack's file", rustVersion)
	}
	return filepath.Join(ask("--print", "sysroot"), "bin"), nil
}

// cargo builds a PyO3 crate as a static library. Rust's own library is built with it,
// since the published one uses features that the sandbox refuses.
func (b *build) cargo(ctx context.Context, crate string) error {
	bin, err := findRust(ctx)
	if err != nil {
		return err
	}
	step := b.progress("compiling Rust", 2)
	// Cargo hashes a package's path into its symbols: relative to the crate if it lies within, or for Rust's own
	// library, relative to the toolchain. So the crate's folder is made the toolchain's too, which rustc takes from its link.
	for _, folder := range []string{"bin", "lib"} {
		if err := os.Mkdir(b.path(path.Join(crate, folder)), 0o755); err != nil {
			return err
		}
	}
	for _, name := range []string{"bin/rustc", "lib/rustlib"} {
		if err := os.Symlink(filepath.Join(bin, "..", name), b.path(path.Join(crate, name))); err != nil {
			return err
		}
	}
	std := path.Join(crate, "std")
	err = b.unpack(ctx, rustLibrarySource, func(name string, content io.Reader) error {
		if file, ok := strings.CutPrefix(name, "lib/rustlib/src/rust/library/"); ok {
			return create(b.path(path.Join(std, file)), content)
		}
		if under(name, "info/licenses") {
			return create(b.path("licences/rust/"+path.Base(name)), content)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := b.write("generated/pyo3.cfg", pyo3Config); err != nil {
		return err
	}

	// The user's settings say how to reach the registry, but not how to compile.
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc([]string{"CARGO_BUILD_", "CARGO_PROFILE_", "CARGO_TARGET_", "PYO3_", "RUSTC"},
			func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
	env = append(env,
		"RUSTC="+b.path(crate+"/bin/rustc"), "RUSTC_WRAPPER=", "RUSTC_BOOTSTRAP=1", "__CARGO_TESTS_ONLY_SRC_ROOT="+b.path(std),
		"CARGO_ENCODED_RUSTFLAGS="+strings.Join(append(strings.Fields(rustFlags), "--remap-path-prefix="+b.path(crate)+"/="), "\x1f"),
		"CARGO_INCREMENTAL=0", "CARGO_PROFILE_RELEASE_LTO=false", "CARGO_PROFILE_RELEASE_OPT_LEVEL=s", "CARGO_PROFILE_RELEASE_PANIC=abort",
		"PYO3_CONFIG_FILE="+b.path("generated/pyo3.cfg"),
		"CI=true", // by which pydantic-core's build script takes the schema that is there
	)
	cargo := func(args string) error {
		defer step()
		return b.run(ctx, crate, env, filepath.Join(bin, "cargo"), strings.Fields(args)...)
	}
	if err := cargo("vendor --locked --respect-source-config --sync std/Cargo.toml vendor"); err != nil {
		return err
	}
	err = cargo(`rustc --frozen --release --lib --crate-type staticlib --features extension-module --target-dir target
		--target ` + rustTarget + ` -Zbuild-std=std,panic_abort
		--config source.crates-io.replace-with="vendored" --config source.vendored.directory="vendor"`)
	if err != nil {
		return err
	}
	return b.keepCrateLicences(crate)
}

// keepCrateLicences copies those of the crates that were built for the pack.
func (b *build) keepCrateLicences(crate string) error {
	files, err := b.glob(path.Join(crate, "vendor/*/*"))
	if err != nil {
		return err
	}
	for _, file := range files {
		name := path.Base(path.Dir(file))
		if info, err := os.Stat(b.path(file)); err != nil || info.IsDir() || !isLicence(file) {
			continue
		}
		if _, err := b.glob(path.Join(crate, rustOutput, "deps", "lib"+strings.ReplaceAll(name, "-", "_")+"-*.rlib")); err != nil {
			continue
		}
		if err := b.copy(file, path.Join("licences/crates", name, path.Base(file))); err != nil {
			return err
		}
	}
	return nil
}
