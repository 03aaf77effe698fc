// A program for clang and wasi-libc: formatted input and output, the
// allocator, a function pointer, the clock, and the absence of files.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int main(int argc, char **argv) {
	double x;
	sscanf("2.5", "%lf", &x);
	int n = 100000, *v = malloc(n * sizeof *v);
	for (int i = 0; i < n; i++) v[i] = i % 1000;
	qsort(v + n - 1500, 1500, sizeof *v, descending);
	sleep(60);
	printf("%s %.4f %d %lld %d %d\n", argv[argc - 1], pow(x, 1.5), v[n - 1500], (long long)time(NULL),
		getenv("PATH") == NULL, fopen("program.c", "r") == NULL);
	return 3;
}
