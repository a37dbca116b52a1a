#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "impactlab/platform/isolated.hpp"
#include "impactlab/platform/paths.hpp"
#include "impactlab/platform/process.hpp"
#include "impactlab/platform/watcher.hpp"
#include "support/environment.hpp"

namespace impactlab::platform {
namespace {

namespace fs = std::filesystem;

int touched_by_this_process = 0;

const IsolatedParser moody("moody", [](const std::string& request) -> std::string {
  if (request == "crash") std::abort();
  if (request == "throw") throw std::runtime_error("no");
  std::puts("noise");
  std::fflush(stdout);
  return request + std::to_string(touched_by_this_process);
});

TEST(IsolatedParser, RunsInAFreshProcessAndSurvivesItsCrash) {
  const Budget budget{.cpu_seconds = 5, .megabytes = 500};
  touched_by_this_process = 1;  // which a forked process would see
  EXPECT_EQ(moody.run("a", budget).value().bytes, "a0");
  EXPECT_FALSE(moody.run("crash", budget));
  const IsolatedParser::Answer thrown = moody.run("throw", budget).value();
  EXPECT_TRUE(thrown.threw);
  EXPECT_EQ(thrown.bytes, "no");
}

TEST(Job, ReportsProgressAndGivesItsResultOnceAfterBeingCancelled) {
  Job<int> job;
  EXPECT_FALSE(job.take());
  job.start([](Progress& progress) {
    while (progress(0.25)) std::this_thread::yield();
    return 7;
  });
  while (job.done() != 0.25) std::this_thread::yield();
  EXPECT_FALSE(job.take());
  job.cancel();
  ASSERT_TRUE(job.has_ended(std::chrono::minutes(1)));
  EXPECT_EQ(job.take(), 7);
  EXPECT_FALSE(job.is_pending());

  job.start([](Progress&) -> int { throw std::range_error("far"); });
  EXPECT_THROW(job.finish(), std::range_error);
}

TEST(Lock, HasOneHolderAtATime) {
  const test::ScratchFolder folder;
  Descriptor first = try_lock(folder.path());
  EXPECT_TRUE(first);
  EXPECT_FALSE(try_lock(folder.path()));
  first = Descriptor();
  EXPECT_TRUE(try_lock(folder.path()));
}

TEST(Fonts, EachWeightHasAFileOfItsOwn) {
  EXPECT_TRUE(fs::is_regular_file(font_file(Weight::regular)));
  EXPECT_TRUE(fs::is_regular_file(font_file(Weight::bold)));
  EXPECT_NE(font_file(Weight::regular), font_file(Weight::bold));
}

TEST(Watcher, ReportsAChangeOnceWhenItHasSettled) {
  const test::ScratchFolder folder;
  Watcher watcher;
  watcher.watch({folder.write("a", "1"), folder / "b"});
  EXPECT_FALSE(watcher.poll());
  folder.write("a", "12");
  EXPECT_FALSE(watcher.poll());
  folder.write("a", "123");
  EXPECT_FALSE(watcher.poll());
  EXPECT_TRUE(watcher.poll());
  EXPECT_FALSE(watcher.poll());
  folder.write("b", "");
  watcher.poll();
  EXPECT_TRUE(watcher.poll());
}

}  // namespace
}  // namespace impactlab::platform
