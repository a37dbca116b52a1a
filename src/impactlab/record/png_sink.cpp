#include <fmt/core.h>
#include <stb_image_write.h>

#include <algorithm>
#include <stdexcept>

#include "impactlab/files/output_file.hpp"
#include "impactlab/record/destination.hpp"
#include "impactlab/record/output.hpp"

namespace impactlab::record {
namespace {

namespace fs = std::filesystem;

/// How the files of a sequence are named: a number of `digits` digits between two texts.
struct Numbering {
  std::string before = "frame-";
  int digits = 5;
  std::string after = ".png";

  std::string name(std::size_t index) const {
    return fmt::format("{}{:0{}}{}", before, index, digits, after);
  }
};

/// A `%d` or `%04d` in the name places the number; otherwise it goes before the extension.
Numbering numbering_of(const fs::path& path) {
  const std::string name = path.filename().string();
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    const std::string_view rest = std::string_view(name).substr(at + 1);
    if (rest.starts_with('d')) return {name.substr(0, at), 1, name.substr(at + 2)};
    if (rest.size() > 2 && rest[0] == '0' && rest[1] >= '1' && rest[1] <= '9' && rest[2] == 'd') {
      return {name.substr(0, at), rest[1] - '0', name.substr(at + 4)};
    }
  }
  return {path.stem().string() + "-", 5, path.extension().string()};
}

bool names_a_folder(const fs::path& path) {
  std::error_code ignored;
  return !path.has_filename() || fs::is_directory(path, ignored);
}

/// Makes the folder if it is the one that the user named.
fs::path folder_of(const fs::path& path) {
  if (!names_a_folder(path)) return path.parent_path();
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), error.message()));
  return path;
}

class PngSequence : public Sink {
 public:
  explicit PngSequence(const fs::path& path)
      : numbering_(names_a_folder(path) ? Numbering{} : numbering_of(path)),
        folder_(folder_of(path)),
        workspace_(folder_, path) {}

  void add(const render::Image& image) override {
    files::write_file(workspace_.path() / numbering_.name(count_++), to_png(image));
  }

  fs::path finish(bool whole) override {
    fs::path folder = folder_;
    if (!whole) {
      folder = files::unused_name(folder_ / (numbering_.before + "partial"));
      fs::create_directory(folder);
    }
    for (std::size_t index = 0; index < count_; ++index) {
      publish(workspace_.path() / numbering_.name(index),
              writable_file(folder / numbering_.name(index)));
    }
    return folder / (numbering_.before + "*" + numbering_.after);
  }

 private:
  Numbering numbering_;
  fs::path folder_;
  Workspace workspace_;
  std::size_t count_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_png_sequence(const fs::path& path) {
  return std::make_unique<PngSequence>(path);
}

std::string to_png(const render::Image& image) {
  std::vector<std::uint8_t> rgb(image.bytes.size() / 4 * 3);
  for (std::size_t pixel = 0; 3 * pixel < rgb.size(); ++pixel)
    std::copy_n(&image.bytes[4 * pixel], 3, &rgb[3 * pixel]);
  std::string file;
  const auto append = [](void* target, void* bytes, int count) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), count);
  };
  if (stbi_write_png_to_func(append, &file, image.width, image.height, 3, rgb.data(), 0) == 0)
    throw std::bad_alloc();
  return file;
}

}  // namespace impactlab::record
