// Converts image files to compressed materials in memory, one thread per file, and writes them to the working directory.
// Usage: material IMAGE...

#include <normalsmith.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Options = std::unique_ptr<NormalsmithOptions, decltype(&normalsmith_destroy_options)>;
using Job = std::unique_ptr<NormalsmithJob, decltype(&normalsmith_destroy_job)>;
using Result = std::unique_ptr<NormalsmithResult, decltype(&normalsmith_destroy_result)>;

void throw_if_failed(NormalsmithStatus status) {
    if (status != NORMALSMITH_OK) throw std::runtime_error(normalsmith_get_error_message());
}

Job create_job(const char *json) {
    NormalsmithOptions *options = nullptr;
    throw_if_failed(normalsmith_create_options(&options));
    const Options owner(options, normalsmith_destroy_options);
    throw_if_failed(normalsmith_set_options_json(options, json));
    NormalsmithJob *job = nullptr;
    throw_if_failed(normalsmith_create_job(options, nullptr, 0, &job));
    return {job, normalsmith_destroy_job};
}

Result encode_material(const NormalsmithJob *job, const std::filesystem::path &path) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream) throw std::runtime_error(path.string() + ": cannot open the file");
    const std::vector<char> content(std::istreambuf_iterator<char>(stream), {});
    const std::string name = path.filename().string();

    NormalsmithInput input{};
    input.name = name.c_str();
    input.format = NORMALSMITH_FORMAT_ENCODED;
    input.data = content.data();
    input.byte_count = content.size();
    NormalsmithResult *result = nullptr;
    throw_if_failed(normalsmith_encode_files(job, &input, &result));
    return {result, normalsmith_destroy_result};
}

void write_files(const NormalsmithResult *result) {
    size_t count = 0;
    const char *const *warnings = normalsmith_get_warnings(result, &count);
    for (size_t index = 0; index < count; index++) std::cerr << "warning: " << warnings[index] << '\n';

    const NormalsmithFile *files = normalsmith_get_files(result, &count);
    for (const NormalsmithFile *file = files; file != files + count; file++) {
        std::ofstream stream(file->name, std::ios::binary);
        stream.write(static_cast<const char *>(file->data), static_cast<std::streamsize>(file->byte_count));
        if (!stream.flush()) throw std::runtime_error(std::string(file->name) + ": cannot write the file");
        std::cout << file->name << '\n';
    }
}

}  // namespace

int main(int argument_count, char **arguments) try {
    const Job job = create_job(R"({"maps": ["normal", "ao"], "ext": "ktx2", "preset": "bevy"})");
    std::vector<std::future<Result>> results;
    for (int index = 1; index < argument_count; index++) {
        results.push_back(std::async(std::launch::async, encode_material, job.get(), arguments[index]));
    }
    for (auto &result : results) write_files(result.get().get());
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
