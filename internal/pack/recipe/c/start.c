// How CPython starts. This stands in for its frozen.c and getpath.c, both of
// which need a Python to build.
#include "start.h"
#include <Python.h>
#include <pycore_import.h>
#include <sys/stat.h>

#define LIBRARY "/lib/python3.13"
#define PYC_HEADER 16

// CPython counts recursion through C in units, each of which takes up to about 4 of
// the sandbox's depth of 1,900. testdata/recursion.py has the costliest ways to spend them.
#define C_RECURSION_LIMIT 450

static struct _frozen importers[] = {{"_frozen_importlib"}, {"_frozen_importlib_external"}, {0}};
static const struct _frozen none[] = {{0}};
static const struct _module_alias aliases[] = {
    {"_frozen_importlib", "importlib._bootstrap"}, {"_frozen_importlib_external", "importlib._bootstrap_external"}, {0}};

const struct _frozen *_PyImport_FrozenBootstrap = importers, *_PyImport_FrozenStdlib = none, *_PyImport_FrozenTest = none;
const struct _frozen *PyImport_FrozenModules;
const struct _module_alias *_PyImport_FrozenAliases = aliases;

// Every path is set below, so none is left to work out.
PyStatus _PyConfig_InitPathConfig(PyConfig *config, int compute) { return PyStatus_Ok(); }

static void check(PyStatus status) {
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
}

static void load(struct _frozen *module, const char *path) {
  struct stat about;
  FILE *file = fopen(path, "rb");
  unsigned char *code = file && !fstat(fileno(file), &about) && about.st_size > PYC_HEADER ? malloc(about.st_size) : NULL;
  if (!code || fread(code, about.st_size, 1, file) != 1) check(PyStatus_Error("the pack's importlib cannot be read"));
  fclose(file);
  module->code = code + PYC_HEADER;
  module->size = about.st_size - PYC_HEADER;
}

void start_python(void) {
  load(&importers[0], LIBRARY "/importlib/_bootstrap.pyc");
  load(&importers[1], LIBRARY "/importlib/_bootstrap_external.pyc");

  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  check(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = config.write_bytecode = 0;
  config.use_hash_seed = config.module_search_paths_set = 1;
  config.hash_seed = 0;
  const struct {
    wchar_t **field;
    const wchar_t *value;
  } paths[] = {
      {&config.prefix, L"/"},          {&config.base_prefix, L"/"},
      {&config.exec_prefix, L"/"},     {&config.base_exec_prefix, L"/"},
      {&config.executable, L"/python"}, {&config.base_executable, L"/python"},
      {&config.program_name, L"python"}, {&config.platlibdir, L"lib"},
      {&config.stdlib_dir, L"" LIBRARY},
  };
  for (size_t i = 0; i < Py_ARRAY_LENGTH(paths); i++) check(PyConfig_SetString(&config, paths[i].field, paths[i].value));
  wchar_t *search[] = {L"" LIBRARY, L"" LIBRARY "/site-packages", L"/orrery"};
  check(PyConfig_SetWideStringList(&config, &config.module_search_paths, Py_ARRAY_LENGTH(search), search));
  check(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
  PyThreadState_Get()->c_recursion_remaining = C_RECURSION_LIMIT;
}
