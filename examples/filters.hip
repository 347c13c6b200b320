// Kernels that share one function, and tell it by an argument which stage to run.
// LLVM gives every kernel the LDS of all three stages, though only `any_filter` can run them all.
#include "stages.h"

KERNEL transpose(unsigned *image) { run_stage<48>(TRANSPOSE, image); }
KERNEL blur(unsigned *image) { run_stage<48>(BLUR, image); }
KERNEL count(unsigned *image) { run_stage<48>(COUNT, image); }
KERNEL any_filter(unsigned *image, Stage stage) { run_stage<48>(stage, image); }
