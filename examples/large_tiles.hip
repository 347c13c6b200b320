// The kernels of filters.hip with larger tiles. Each stage fits in the 64 KiB of LDS that gfx942 has, but the three
// together do not, so clang alone rejects this file.
#include "stages.h"

KERNEL transpose(unsigned *image) { run_stage<96>(TRANSPOSE, image); }
KERNEL blur(unsigned *image) { run_stage<96>(BLUR, image); }
KERNEL count(unsigned *image) { run_stage<96>(COUNT, image); }
