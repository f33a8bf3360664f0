#include "fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    test::try_edge_list({data, size});
    return 0;
}
