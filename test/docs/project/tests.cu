#include "saxpy.cu"
