// How well drawing and encoding overlap: each alone, and then both, for the same MP4.
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>
#include <thread>

#include "impactlab/record/composer.hpp"
#include "impactlab/record/destination.hpp"
#include "impactlab/record/recorder.hpp"
#include "impactlab/render/offscreen.hpp"

namespace {

using namespace impactlab;

constexpr glm::ivec2 size{1280, 720};
constexpr double fps = 30;

struct Cost {
  double wall;
  double processor;  ///< Of this process and of ffmpeg.
};

Cost now() {
  double processor = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      processor += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    }
  }
  return {
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(),
      processor};
}

Cost measure(const char* name, const std::function<void()>& work) {
  const Cost start = now();
  work();
  const Cost end = now();
  const Cost cost{end.wall - start.wall, end.processor - start.processor};
  fmt::print("{:<10}{:6.2f} s, {:6.2f} s of processor time\n", name, cost.wall, cost.processor);
  return cost;
}

}  // namespace

int main() {
  const scene::Scene scene = scene::load(
      "door_explosion", {{"video.quality", "low"}, {"video.from", "0"}, {"video.to", "4"}});
  const record::Workspace folder(std::filesystem::temp_directory_path(), "a scratch folder");
  const record::Output output{folder.path() / "door.mp4", size, fps};
  const record::Pacing pacing = record::pacing_of(record::footage_of(scene), fps, 1);

  std::vector<render::Image> images;
  const Cost drawing = measure("drawing", [&] {
    const render::OffscreenContext context;
    record::Composer composer(record::footage_of(scene), size, 0, 4);
    for (std::int64_t i = 0; i < pacing.frames(); ++i)
      images.push_back(composer.compose(pacing.time_of(i), 1, 0));
  });
  const Cost encoding = measure("encoding", [&] {
    const auto sink = record::open_sink(output);
    for (const render::Image& image : images) sink->add(image);
    sink->finish(true);
  });
  const Cost both =
      measure("both", [&] { record::record_video(record::footage_of(scene), output, 1); });

  const double shared =
      (drawing.processor + encoding.processor) / std::thread::hardware_concurrency();
  fmt::print(
      "{} frames; both took {:.2f} times the slower alone or, if more, the processor time over the "
      "cores\n",
      pacing.frames(), both.wall / std::max({drawing.wall, encoding.wall, shared}));
}
