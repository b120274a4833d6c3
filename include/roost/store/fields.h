#pragma once

// Lets a stored type list its JSON fields once, for both directions:
//   template <class Io> void fields(Io& io, Tree& tree) { io("path", tree.path); ... }

#include "roost/store/status.h"
#include "roost/util/json.h"

namespace roost::store {

/// Empty text and zero times are written as null.
class FieldWriter {
public:
    explicit FieldWriter(Json& json) : m_json(json) { m_json = Json::object(); }

    template <class T>
    void operator()(const char* name, const T& value) {
        m_json[name] = value;
    }
    void operator()(const char* name, const std::string& text) { m_json[name] = text.empty() ? Json() : Json(text); }
    void operator()(const char* name, const fs::path& path) { (*this)(name, path.native()); }
    void time(const char* name, Time time) { (*this)(name, time == 0 ? "" : format_time(time)); }
    void nonzero(const char* name, int number) { m_json[name] = number == 0 ? Json() : Json(number); }

private:
    Json& m_json;
};

/// A field that is missing or null keeps its default; one of the wrong type throws.
class FieldReader {
public:
    explicit FieldReader(const Json& json) : m_json(json.get_ref<const Json::object_t&>()) {}

    template <class T>
    void operator()(const char* name, T& value) {
        if (const auto found = m_json.find(name); found != m_json.end() && !found->second.is_null()) {
            value = found->second.template get<T>();
        }
    }
    void time(const char* name, Time& time) {
        std::string text;
        (*this)(name, text);
        time = parse_time(text);
    }
    void nonzero(const char* name, int& number) { (*this)(name, number); }

private:
    const Json::object_t& m_json;
};

template <class T>
concept HasFields = requires(FieldReader& reader, T& value) { fields(reader, value); };

template <HasFields T>
void to_json(Json& json, const T& value) {
    FieldWriter writer(json);
    fields(writer, const_cast<T&>(value)); // the writer only reads
}

template <HasFields T>
void from_json(const Json& json, T& value) {
    FieldReader reader(json);
    fields(reader, value);
}

void to_json(Json& json, State state);
void from_json(const Json& json, State& state);

/// The default value if the file is missing or damaged.
template <class T>
T load_or_default(const fs::path& file) {
    try {
        const auto text = read_file_if_present(file);
        return text ? parse_json(*text, file).get<T>() : T{};
    } catch (const std::exception&) {
        return {};
    }
}

} // namespace roost::store
