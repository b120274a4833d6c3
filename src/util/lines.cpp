#include "roost/util/lines.h"

#include <fstream>

#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/text.h"

namespace roost {

std::uint64_t read_lines(const fs::path& path, std::uint64_t offset,
                         const std::function<void(std::string_view)>& on_line) {
    if (size_of_file(path) <= offset) {
        return offset;
    }
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    for (std::string line; std::getline(file, line) && !file.eof(); offset += line.size() + 1) {
        on_line(line);
    }
    return offset;
}

Json parse_line(std::string_view line) {
    try {
        return parse_json(line, "a line");
    } catch (const Error&) {
        return {};
    }
}

std::string read_bytes(const fs::path& path, std::uint64_t offset, std::size_t count) {
    std::ifstream file(path, std::ios::binary);
    std::string bytes(count, '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    bytes.resize(file.gcount());
    return bytes;
}

std::string fingerprint_before(const fs::path& path, std::uint64_t offset) {
    const std::uint64_t count = std::min<std::uint64_t>(offset, 1024);
    return fingerprint(read_bytes(path, offset - count, count));
}

std::uint64_t size_of_file(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    return error ? 0 : size;
}

} // namespace roost
