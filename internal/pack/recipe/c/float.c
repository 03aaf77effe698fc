// The shortest digits of a float are most of the cost of JSON with numbers, and the host finds them ten times sooner.
#include <stdlib.h>
#include "host.h"

// The value is finite and above 0. Its digits go to text, which has room for 32, and their count is returned.
int shortest_digits(double value, char *text, int *point) {
  text[host_format_float(value, 'e', -1, 64, text, 31)] = 0;
  int count = 0;
  char *at = text;
  for (; *at != 'e'; at++) {
    if (*at != '.') text[count++] = *at;
  }
  *point = atoi(at + 1) + 1;
  text[count] = 0;
  return count;
}
