package recipe

import "path"

// The versions that the packs are made of.
const (
	pythonVersion = "3.13.5"
	rustVersion   = "1.95.0"
)

// A source is a published file, known by its SHA-256.
type source struct {
	file    string
	sha256  string
	urls    []string // tried in order
	project string   // on PyPI, where another index may serve the file
}

func fromPyPI(project, location, sha256 string) source {
	return source{path.Base(location), sha256, []string{"https://files.pythonhosted.org/packages/" + location}, project}
}

func fromCrates(name, version, sha256 string) source {
	file := name + "-" + version + ".crate"
	return source{file: file, sha256: sha256, urls: []string{"https://static.crates.io/crates/" + name + "/" + file}}
}

var (
	cpythonSource = source{
		file:   "Python-" + pythonVersion + ".tar.xz",
		sha256: "93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640",
		urls: []string{
			"https://deb.debian.org/debian/pool/main/p/python3.13/python3.13_" + pythonVersion + ".orig.tar.xz",
			"https://www.python.org/ftp/python/" + pythonVersion + "/Python-" + pythonVersion + ".tar.xz",
		},
	}
	// These crates carry the libraries' own sources, and a registry never changes or drops a file.
	sqliteSource = fromCrates("libsqlite3-sys", "0.30.1", "2e99fb7a497b1e3339bc746195567ed8d3e24945ecd636e3619d20b9de9e9149")
	zlibSource   = fromCrates("libz-sys", "1.1.22", "8b70e7a7df205e92a1a4cd9aaae7898dac0aa555503cc0a649494d0d60e7651d")

	rustLibrarySource = source{
		file:   "rust-src-" + rustVersion + "-unix_1.conda",
		sha256: "a7b1e29ef7ed01394b4df8a74dc26a75b51107cad1a9a3140b784ae12e78c97e",
		urls:   []string{"https://conda.anaconda.org/conda-forge/noarch/rust-src-" + rustVersion + "-unix_1.conda"},
	}
	zonesSource = fromPyPI("tzdata",
		"5c/23/c7abc0ca0a1526a0774eca151daeb8de62ec457e77262b66b359c3c7679e/tzdata-2025.2-py2.py3-none-any.whl",
		"1a403fada01ff9221ca8044d701868fa132215d84beb92242d9acd2147f667a8")
	pydanticCoreSource = fromPyPI("pydantic-core",
		"ad/88/5f2260bdfae97aabf98f1778d43f69574390ad787afb646292a638c923d4/pydantic_core-2.33.2.tar.gz",
		"7cb8bc3605c29176e1b105350d2e6474142d7c1bd1d9327c4a9bdb46bf827acc")

	pydanticWheels = []source{
		fromPyPI("pydantic",
			"6a/c0/ec2b1c8712ca690e5d61979dee872603e92b8a32f94cc1b72d53beab008a/pydantic-2.11.7-py3-none-any.whl",
			"dde5df002701f6de26248661f6835bbe296a47bf73990135c7d07ce741b9623b"),
		fromPyPI("typing-extensions",
			"b5/00/d631e67a838026495268c2f6884f3711a15a9a2a96cd244fdaea53b823fb/typing_extensions-4.14.1-py3-none-any.whl",
			"d1e1e3b58374dc93031d6eda2420a48ea44a36c2b4766a4fdeb3710755731d76"),
		fromPyPI("annotated-types",
			"78/b6/6307fbef88d9b5ee7421e68d78a9f162e0da4900bc5f5793f6d3d0e34fb8/annotated_types-0.7.0-py3-none-any.whl",
			"1f02e8b43a8fbbc3f3e0d4f0f4bfc8131bcb4eebe8849b8e5c773f3a1c582a53"),
		fromPyPI("typing-inspection",
			"17/69/cd203477f944c353c31bade965f880aa1061fd6bf05ded0726ca845b6ff7/typing_inspection-0.4.1-py3-none-any.whl",
			"389055682238f53b04f7badcb49b989835495a96700ced5dab2d8feae4b26f51"),
	}

	// zigSources holds the C compiler for each GOOS/GOARCH.
	zigSources = map[string]source{
		"darwin/amd64": fromPyPI("ziglang",
			"c4/c7/151df628321266a38da133d481c5e929bd36d9d0424e8c2b7a9c4964c172/ziglang-0.15.2-py3-none-macosx_12_0_x86_64.whl",
			"47af4f85e3e59bd672126cc026d3a01b516cad24b9a9ea075abfe8532f4c6bc1"),
		"darwin/arm64": fromPyPI("ziglang",
			"d7/2e/42c49a5b539a595ff5f2293de0bd339636875e44b4c69f51470bdf1d599d/ziglang-0.15.2-py3-none-macosx_12_0_arm64.whl",
			"acae2a9ce67ed249ad68d42c21bc73b5f9d51a33ba5ea42f609f78683e8d9bb7"),
		"linux/amd64": fromPyPI("ziglang",
			"db/81/f9f5c7fd68d80b8edff2a641a1c95ac4125356387d298374227040b8e1e8/ziglang-0.15.2-py3-none-manylinux_2_12_x86_64.manylinux2010_x86_64.musllinux_1_1_x86_64.whl",
			"806316453d1ede7174ed3fefb8e5348154629089c3bb5fe812dfd0e172fac130"),
		"linux/arm64": fromPyPI("ziglang",
			"53/7d/8c277208250ffa72f12a10f52dfc1d45850f08244093065b40c5f4628260/ziglang-0.15.2-py3-none-manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64.whl",
			"edc0aa60ec964a4cf462d40f68d7de242ddf37fd9a80f2afaee6397059463230"),
	}
)
