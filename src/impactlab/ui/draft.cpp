#include "impactlab/ui/draft.hpp"

#include <fstream>
#include <map>

#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/paths.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::ui {
namespace {

std::filesystem::path drafts_folder() {
  const std::filesystem::path folder = platform::state_folder();
  return folder.empty() ? folder : folder / "drafts";
}

}  // namespace

std::unique_ptr<Draft> Draft::find_abandoned() {
  namespace fs = std::filesystem;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_age;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(drafts_folder(), error)) {
    const fs::file_time_type time = fs::last_write_time(entry.path() / "scene.toml", error);
    if (!error) by_age.emplace(time, entry.path());
  }
  auto draft = std::make_unique<Draft>();
  for (const auto& [time, folder] : by_age) {
    draft->folder_ = folder;
    draft->lock_ = platform::try_lock(folder);
    if (draft->lock_) return draft;
  }
  return nullptr;
}

bool Draft::keep(const scene::Scene& scene, const std::string& source) {
  check();
  if (writing_.is_pending()) return false;
  if (folder_.empty()) {
    if (drafts_folder().empty()) throw std::runtime_error("HOME is not set");
    std::filesystem::create_directories(drafts_folder());
    std::error_code error;
    folder_ = platform::make_scratch_folder(drafts_folder(), error);
    if (error) throw std::system_error(error, drafts_folder().string());
    lock_ = platform::try_lock(folder_);
  }
  const std::string name =
      scene::builtin_text(source) ? source : std::filesystem::absolute(source).string();
  writing_.start([this, scene, name](platform::Progress&) {
    files::write_file(folder_ / "source", name);
    files::write_file(scene_file(), scene::write_beside(scene, folder_), files::Replace::any);
  });
  return true;
}

void Draft::check() {
  if (writing_.is_pending() && writing_.has_ended()) writing_.finish();
}

void Draft::discard() {
  while (!writing_.has_ended(std::chrono::seconds(1))) continue;
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  folder_.clear();
  lock_ = platform::Descriptor();
}

std::string Draft::source() const {
  std::ifstream file(folder_ / "source", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace impactlab::ui
