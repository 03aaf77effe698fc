// The stream behind os.urandom: SplitMix64 (Steele, Lea and Flood, 2014).
#include "entropy.h"
#include <string.h>
#include "host.h"

static uint64_t state;

void seed_entropy(uint64_t seed) { state = seed; }

WASI(random_get)(char *to, size_t length) {
  for (size_t at = 0; at < length; at += sizeof state) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    z ^= z >> 31;
    memcpy(to + at, &z, length - at < sizeof z ? length - at : sizeof z);
  }
  return 0;
}
