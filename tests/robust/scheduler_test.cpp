// A game's threads, lent through Bullet's task scheduler.
#include <LinearMath/btThreads.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <thread>

#include "impactlab/robust/core/workers.hpp"
#include "robust/audit.hpp"
#include "robust/content.hpp"
#include "robust/piles.hpp"

namespace impactlab::test {
namespace {

/// As plain as a game's may be: it allows no nesting, hands out the tasks last first, and its
/// threads round differently.
class PlainScheduler : public btITaskScheduler {
 public:
  PlainScheduler() : btITaskScheduler("plain") {}

  int getMaxNumThreads() const override { return 2; }
  int getNumThreads() const override { return 2; }
  void setNumThreads(int /*count*/) override {}
  btScalar parallelSum(int begin, int end, int /*grain*/, const btIParallelSumBody& body) override {
    return body.sumLoop(begin, end);
  }

  void parallelFor(int begin, int end, int /*grain*/, const btIParallelForBody& body) override {
    EXPECT_FALSE(is_busy_.exchange(true)) << "called from within a task";
    ++loops;
    std::atomic<int> next = end;
    const auto work = [&] {
      std::fesetround(FE_TOWARDZERO);
      for (int i = --next; i >= begin; i = --next) body.forLoop(i, i + 1);
      EXPECT_EQ(std::fegetround(), FE_TOWARDZERO);
    };
    std::thread first(work);
    std::thread second(work);
    first.join();
    second.join();
    is_busy_ = false;
  }

  int loops = 0;

 private:
  std::atomic<bool> is_busy_ = false;
};

std::vector<btScalar> state_on(btITaskScheduler* scheduler) {
  Rig rig;
  rig.world->set_task_scheduler(scheduler);
  build_debris(rig, 600, 7);
  for (int i = 0; i < 8; ++i) {
    const btVector3 place(20 + 3 * static_cast<btScalar>(i), 1, 0);
    build_ragdoll(rig, btTransform(btQuaternion({1, 0, 0}, 1), place));
  }
  rig.run(0.7F);
  return state_of(rig.bodies);
}

TEST(Scheduler, LentThreadsChangeNoBit) {
  const std::vector<btScalar> alone = state_on(nullptr);
  PlainScheduler plain;
  EXPECT_TRUE(state_on(&plain) == alone);
  EXPECT_GT(plain.loops, 100);

  // Bullet has one of its own only if it was built with BT_THREADSAFE.
  if (const std::unique_ptr<btITaskScheduler> bullets{btCreateDefaultTaskScheduler()}) {
    EXPECT_TRUE(state_on(bullets.get()) == alone);
  }
}

TEST(Scheduler, AnExceptionReachesTheGameAndTheThreadsCanBeTakenBack) {
  PlainScheduler plain;
  Rig rig;
  build_debris(rig, 600, 7);
  rig.world->set_task_scheduler(&plain);
  rig.step();
  rig.world->set_task_scheduler(nullptr);
  const int loops = plain.loops;
  rig.step();
  EXPECT_EQ(plain.loops, loops);

  robust::detail::Workers workers(1);
  workers.borrow([](int count, const auto& work) { std::thread(work, 0, count).join(); });
  EXPECT_THROW(workers.each(10, 1, [](int) { throw std::runtime_error("a rule failed"); }),
               std::runtime_error);
}

TEST(Scheduler, ALoopWithinALoopStaysOnItsThread) {
  robust::detail::Workers workers(1);
  int calls = 0;
  workers.borrow([&](int count, const auto& work) {
    ++calls;
    std::thread other(work, 0, count / 2);
    work(count / 2, count);
    other.join();
  });
  std::vector<int> visits(100);
  workers.each(10, 1, [&](int i) { workers.each(10, 1, [&](int j) { ++visits[10 * i + j]; }); });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(visits, std::vector<int>(100, 1));
}

}  // namespace
}  // namespace impactlab::test
