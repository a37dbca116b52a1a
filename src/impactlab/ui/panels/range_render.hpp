#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <optional>

#include "impactlab/record/recorder.hpp"
#include "impactlab/ui/context.hpp"

namespace impactlab::ui {

/// Renders a range of the timeline on another thread, so that the window stays live.
class RangeRender {
 public:
  RangeRender() = default;
  ~RangeRender() { cancelled_ = true; }
  RangeRender(const RangeRender&) = delete;
  RangeRender& operator=(const RangeRender&) = delete;

  /// Its form, or its progress. Returns whether the user asked to start.
  bool draw(Context& context);
  /// `stem` is the file's path without an extension.
  void start(const Context& context, const std::filesystem::path& stem);

  bool is_running() const { return result_.valid(); }
  std::string caption() const;
  /// Returns the result once, when there is one, or throws what went wrong.
  std::optional<record::Result> take_result();

 private:
  enum Lens : std::uint8_t { shots, view, path };

  void draw_range(const Context& context);
  void draw_picture(Context& context);
  record::Footage footage(const Context& context) const;

  std::uint64_t opening_ = ~std::uint64_t{0};
  double from_ = 0;
  double to_ = 0;
  int lens_ = shots;
  int size_ = 1;
  glm::dvec2 own_size_{1080, 1080};
  double fps_ = 60;
  int format_ = 0;
  int quality_ = 0;
  bool ramps_ = true;
  double speed_ = 1;

  std::chrono::steady_clock::time_point started_;
  std::atomic<std::int64_t> done_ = 0;
  std::atomic<std::int64_t> total_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::future<record::Result> result_;  ///< Last, since its destructor waits for the thread.
};

}  // namespace impactlab::ui
