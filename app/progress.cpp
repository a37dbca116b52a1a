#include "progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/platform/disk.hpp"

namespace impactlab::app {
namespace {

constexpr std::size_t bar_width = 30;
constexpr std::chrono::milliseconds redraw_interval{100};

}  // namespace

ProgressBar::ProgressBar(std::size_t total, std::string unit)
    : total_(std::max<std::size_t>(total, 1)),
      unit_(std::move(unit)),
      on_terminal_(platform::is_terminal(stderr)) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(std::size_t done) {
  done = std::min(done, total_);
  const auto now = Clock::now();
  const std::size_t tenths = 10 * done / total_;
  if (on_terminal_ ? now - last_shown_ < redraw_interval : tenths == tenths_shown_) return;
  last_shown_ = now;
  tenths_shown_ = tenths;

  std::string line = fmt::format("[{:<{}}] {}/{} {}", std::string(bar_width * done / total_, '#'),
                                 bar_width, done, total_, unit_);
  if (done > 0 && done < total_) {
    const double spent = std::chrono::duration<double>(now - start_).count();
    const long left =
        std::lround(spent * static_cast<double>(total_ - done) / static_cast<double>(done));
    line += fmt::format(", {}:{:02} left", left / 60, left % 60);
  }
  std::fputs((on_terminal_ ? "\r" + line + "\x1b[K" : line + "\n").c_str(), stderr);
}

}  // namespace impactlab::app
