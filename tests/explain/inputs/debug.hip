// Compiled with debug info, so that decisions name these lines.
namespace image {
template <int Size> __attribute__((global)) void smooth(int *out) {
  __attribute__((shared)) volatile int row[Size];
  row[0] = *out;
}
template __attribute__((global)) void smooth<64>(int *);
} // namespace image
