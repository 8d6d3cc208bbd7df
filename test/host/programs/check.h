#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(condition)                                      \
  do {                                                        \
    if (!(condition)) {                                       \
      printf("line %d: failed: %s\n", __LINE__, #condition); \
      exit(1);                                                \
    }                                                         \
  } while (0)
#define OK(call) CHECK((call) == cudaSuccess)
