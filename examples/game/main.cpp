// A small game that plays itself for twenty seconds, with no window, and checks what happened.
#include <cstdio>

#include "level.hpp"

namespace {
int failures = 0;
}  // namespace

void check(const char* what, double value, double lowest, double highest) {
  const bool holds = value >= lowest && value <= highest;
  if (!holds) ++failures;
  std::printf("%-6s %-62s %8.3f  (%g to %g)\n", holds ? "ok" : "FAILED", what, value, lowest,
              highest);
}

int main() {
  Level level;
  for (const auto add : {add_player, add_truck, add_conveyor, add_ragdolls, add_sounds}) {
    level.actors.push_back(&add(level));
  }

  // Frames of uneven length, some with no step and some with two.
  const btScalar frames[] = {1 / 144.0F, 1 / 60.0F, 1 / 144.0F, 1 / 30.0F, 1 / 90.0F};
  while (level.time() < 20) {
    for (const btScalar length : frames) level.play_frame(length);
  }

  for (Actor* actor : level.actors) actor->run_checks();
  std::printf("%d checks failed\n", failures);
  return failures == 0 ? 0 : 1;
}
