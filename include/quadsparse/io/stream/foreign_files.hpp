#pragma once

#include <quadsparse/core/errors.hpp>

#include <string>
#include <string_view>

namespace quadsparse::detail {

/// Throws parse_error for the kinds of file that are often given to a reader by mistake, by their first
/// bytes.
inline void refuse_foreign_file(const std::string& name, std::string_view start) {
    const auto refuse_if = [&](bool matches, const char* cause) {
        if (matches) {
            throw parse_error(name, 0, cause);
        }
    };
    constexpr std::size_t tar_magic_offset = 257;
    constexpr std::size_t zip_name_offset = 30;
    const bool zip = start.starts_with("PK\x03\x04");
    refuse_if(zip && start.size() > zip_name_offset &&
                  start.substr(zip_name_offset, static_cast<unsigned char>(start[26])).ends_with(".npy"),
              "this is a NumPy .npz file; convert it with scipy.io.mmwrite(\"a.mtx\", "
              "scipy.sparse.load_npz(\"a.npz\"))");
    refuse_if(
        start.starts_with("\x93NUMPY"),
        "this is a NumPy .npy file; convert it with scipy.io.mmwrite(\"a.mtx\", numpy.load(\"a.npy\"))");
    refuse_if(start.starts_with("MATLAB "), "this is a MATLAB .mat file; save the matrix as Matrix Market");
    refuse_if(start.starts_with("\x89HDF"), "this is an HDF5 file; save the matrix as Matrix Market");
    refuse_if(zip, "this is a zip archive; extract the file from it first");
    refuse_if(start.size() > tar_magic_offset && start.substr(tar_magic_offset).starts_with("ustar") &&
                  start.find('\0') < tar_magic_offset,
              "this is a tar archive; extract the file from it first");
    refuse_if((start.starts_with("BZh") && start.find("1AY&SY") == 4) || start.starts_with("\xFD\x37zXZ") ||
                  start.starts_with("\x28\xB5\x2F\xFD"),
              "this is compressed by bzip2, xz or zstd, and only gzip is read; decompress it first");
}

} // namespace quadsparse::detail
