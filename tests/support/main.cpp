#if CATCH2_MAJOR_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#if defined(__MINGW32__)
#include <cstdio>
#include <windows.h>
#endif

int main(int argc, char** argv) {
    const int status = Catch::Session().run(argc, argv);
#if defined(__MINGW32__)
    // An ordinary exit can hang in MinGW's runtime, if one of OpenMP's threads is just ending.
    static_cast<void>(std::fflush(nullptr));
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
#endif
    return status;
}
