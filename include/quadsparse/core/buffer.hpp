#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace quadsparse::detail {

inline constexpr std::size_t cache_line = 64;

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Huge pages make both the first touch of a large array and every later sweep cheaper.
inline void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    if (bytes >= 2 * huge_page) {
        const std::size_t skipped =
            (huge_page - reinterpret_cast<std::uintptr_t>(memory) % huge_page) % huge_page;
        madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page,
                MADV_HUGEPAGE);
    }
#endif
}

/// The bytes of a buffer. Not a template, so that growing is compiled once for all element types.
class byte_buffer {
public:
    byte_buffer() = default;
    byte_buffer(const byte_buffer& other) { append(other.data_, other.size_); }
    byte_buffer(byte_buffer&& other) noexcept { swap(other); }
    byte_buffer& operator=(const byte_buffer& other) {
        if (other.size_ > capacity_) {
            byte_buffer(other).swap(*this);
        } else if (this != &other) {
            size_ = 0;
            append(other.data_, other.size_);
        }
        return *this;
    }
    byte_buffer& operator=(byte_buffer&& other) noexcept {
        byte_buffer(std::move(other)).swap(*this);
        return *this;
    }
    QUADSPARSE_NOINLINE ~byte_buffer() {
        if (data_ != nullptr) {
            ::operator delete(data_, alignment(capacity_));
        }
    }

protected:
    QUADSPARSE_NOINLINE void reserve(std::size_t bytes) {
        if (bytes <= capacity_) {
            return;
        }
        byte_buffer larger;
        // While it is small, each allocation costs more than the memory that it saves.
        const std::size_t grown = (capacity_ < 4096 ? 8 : 2) * capacity_;
        larger.capacity_ = bytes > grown ? bytes : grown;
        larger.data_ = static_cast<std::byte*>(::operator new(larger.capacity_, alignment(larger.capacity_)));
        advise_huge_pages(larger.data_, larger.capacity_);
        if (size_ > 0) {
            std::memcpy(larger.data_, data_, size_);
        }
        larger.size_ = size_;
        swap(larger);
    }

    std::byte* extend(std::size_t bytes) {
        if (size_ + bytes > capacity_) {
            reserve(size_ + bytes);
        }
        size_ += bytes;
        return data_ + (size_ - bytes);
    }

    QUADSPARSE_NOINLINE void append(const void* source, std::size_t bytes) {
        if (bytes > 0) {
            std::memcpy(extend(bytes), source, bytes);
        }
    }

    std::byte* data_ = nullptr;
    std::size_t size_ = 0;

private:
    static std::align_val_t alignment(std::size_t bytes) {
        // An allocator takes several times as long for more than its own alignment.
        return std::align_val_t{bytes >= 2 * huge_page ? huge_page
                                : bytes > 1024         ? cache_line
                                                       : alignof(std::max_align_t)};
    }

    void swap(byte_buffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    std::size_t capacity_ = 0;
};

/// A growing array of plain data. Unlike std::vector it starts on a cache line unless it is short, leaves new
/// elements uninitialised, and costs a user's build almost nothing for each further element type.
template <class T>
class buffer : byte_buffer {
public:
    buffer() = default;
    explicit buffer(std::size_t count) { resize(count); }
    buffer(std::size_t count, const T& value) { resize(count, value); }

    [[nodiscard]] T* data() { return reinterpret_cast<T*>(data_); }
    [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(data_); }
    [[nodiscard]] std::size_t size() const { return size_ / sizeof(T); }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* begin() { return data(); }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] T* end() { return reinterpret_cast<T*>(data_ + size_); }
    [[nodiscard]] const T* end() const { return reinterpret_cast<const T*>(data_ + size_); }
    [[nodiscard]] T& operator[](std::size_t i) { return data()[i]; }
    [[nodiscard]] const T& operator[](std::size_t i) const { return data()[i]; }
    [[nodiscard]] T& back() { return end()[-1]; }
    [[nodiscard]] const T& back() const { return end()[-1]; }

    void clear() { size_ = 0; }
    void reserve(std::size_t count) {
        static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));
        if (count > PTRDIFF_MAX / sizeof(T)) {
            throw std::bad_array_new_length();
        }
        byte_buffer::reserve(count * sizeof(T));
    }
    void resize(std::size_t count) {
        reserve(count);
        size_ = count * sizeof(T);
    }
    void resize(std::size_t count, T value) {
        std::size_t i = size();
        resize(count);
        for (T* const items = data(); i < count; ++i) {
            items[i] = value;
        }
    }

    /// Adds `count` elements for the caller to fill, and returns the first.
    T* extend(std::size_t count) { return reinterpret_cast<T*>(byte_buffer::extend(count * sizeof(T))); }
    void push_back(T item) { *extend(1) = item; }
    void append(const T* items, std::size_t count) { byte_buffer::append(items, count * sizeof(T)); }
    template <class Items>
    void append(const Items& items) {
        append(items.data(), items.size());
    }

    /// Copies the elements out, and frees the memory.
    void drain_to(T* target) {
        if (size_ > 0) {
            std::memcpy(static_cast<void*>(target), data_, size_);
        }
        *this = buffer();
    }
};

/// A fixed number of objects that own memory. A std::vector of them takes far longer to compile.
template <class T>
class object_array {
public:
    explicit object_array(std::size_t count) : items_(new T[count]) {}
    object_array(const object_array&) = delete;
    object_array& operator=(const object_array&) = delete;
    ~object_array() { delete[] items_; }

    [[nodiscard]] T& operator[](std::size_t i) const { return items_[i]; }

private:
    T* items_;
};

/// A part of a buffer, for reading. Each element type of std::span costs a user's build several times as
/// much.
template <class T>
struct array_ref {
    const T* items;
    std::size_t count;

    [[nodiscard]] const T* data() const { return items; }
    [[nodiscard]] std::size_t size() const { return count; }
    [[nodiscard]] const T* begin() const { return items; }
    [[nodiscard]] const T* end() const { return items + count; }
    [[nodiscard]] const T& operator[](std::size_t i) const { return items[i]; }
};

template <class... Arrays>
std::size_t bytes_of(const Arrays&... arrays) {
    return ((arrays.size() * sizeof(*arrays.data())) + ...);
}

} // namespace quadsparse::detail
