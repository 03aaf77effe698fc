// A plain tool bundle in freestanding C, written to docs/abi.md.

#define IMPORT(name) __attribute__((import_module("orrery_v1"), import_name(name)))
IMPORT("read") void host_read(char *to);
IMPORT("write") void host_write(const char *from, int length);

#define SAY(literal) host_write(literal, sizeof(literal) - 1)

enum { DESCRIBE, START, CALL, BOOKS, DRIVE, STATE };
enum { ADD, SHOW };
enum { RESULT, ERROR };

static char input[256];
static unsigned long long total;

// The host sends JSON in one spelling, so the first digits are the one number.
static unsigned long long first_number(int length) {
  unsigned long long n = 0;
  int i = 0;
  while (i < length && (input[i] < '0' || input[i] > '9')) i++;
  while (i < length && input[i] >= '0' && input[i] <= '9') n = n * 10 + (input[i++] - '0');
  return n;
}

static int say_total(void) {
  char digits[20];
  int at = sizeof digits;
  unsigned long long n = total;
  do digits[--at] = '0' + n % 10;
  while (n /= 10);
  SAY("{\"total\":");
  host_write(digits + at, sizeof digits - at);
  SAY("}");
  return RESULT;
}

__attribute__((export_name("orrery_call"))) int orrery_call(int op, int tool, int length) {
  if (length > (int)sizeof input) {
    SAY("the input is too long");
    return ERROR;
  }
  host_read(input);
  switch (op) {
  case DESCRIBE:
    SAY("{\"tools\":["
        "{\"name\":\"add\",\"kind\":\"decision\",\"description\":\"Add to the tally.\",\"parameters\":"
        "{\"type\":\"object\",\"required\":[\"amount\"],\"properties\":"
        "{\"amount\":{\"type\":\"integer\",\"description\":\"How much.\",\"minimum\":1,\"maximum\":1000}}}},"
        "{\"name\":\"show\",\"kind\":\"read\",\"description\":\"Show the tally.\",\"parameters\":"
        "{\"type\":\"object\",\"properties\":{}}}]}");
    return RESULT;
  case START:
    total = first_number(length);
    SAY("\"Keep a tally.\"");
    return RESULT;
  case CALL:
    if (tool == ADD) total += first_number(length);
    return say_total();
  case STATE:
    return say_total();
  }
  SAY("a plain tool bundle has no books or driver");
  return ERROR;
}
