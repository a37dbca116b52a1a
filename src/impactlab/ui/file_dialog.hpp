#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace impactlab::ui {

/// Asks for the name of a file, with a list of the folder. It asks again before a file is replaced.
class FileDialog {
 public:
  enum class Purpose : std::uint8_t { open, save };

  /// Lists the files with these extensions, such as ".csv", or else all. When saving, a name with
  /// no extension gets the first.
  void show(Purpose purpose, std::string title, const std::filesystem::path& suggestion,
            std::vector<std::string> extensions = {});

  /// Call it in every frame, as from Panel::update. Returns the path once, when it is chosen.
  std::optional<std::filesystem::path> draw();
  /// From `show` until a path is chosen or the user gives up.
  bool is_open() const { return open_; }

 private:
  struct Entry {
    std::string name;
    bool is_folder;
  };

  void enter(const std::filesystem::path& folder);
  bool draw_entries();
  std::optional<std::filesystem::path> confirm();

  Purpose purpose_ = Purpose::open;
  std::string title_;
  std::vector<std::string> extensions_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string name_;
  std::string problem_;
  std::filesystem::path to_replace_;  ///< The file that the user has been warned about.
  bool opening_ = false;
  bool open_ = false;
  bool focus_name_ = false;
};

}  // namespace impactlab::ui
