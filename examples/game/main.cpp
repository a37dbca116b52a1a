// A small game that plays itself for twenty seconds, with no window, and checks what happened.
//
//   --capture FILE  records it for the lab
//   --bug           lets a grenade tunnel through a fence, on the stock world
#include <cstdio>
#include <string_view>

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

int main(int count, char** arguments) {
  const char* capture = nullptr;
  bool has_bug = false;
  for (int i = 1; i < count; ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "--bug") {
      has_bug = true;
    } else if (argument == "--capture" && i + 1 < count) {
      capture = arguments[++i];
    } else {
      std::fprintf(stderr, "usage: %s [--capture FILE] [--bug]\n", arguments[0]);
      return 2;
    }
  }

  Level level(capture);
  for (const auto add : {add_player, add_truck, add_conveyor, add_ragdolls, add_sounds}) {
    level.actors.push_back(&add(level));
  }
  level.actors.push_back(&add_range(level, has_bug));

  // Frames of uneven length, some with no step and some with two.
  const btScalar frames[] = {1 / 144.0F, 1 / 60.0F, 1 / 144.0F, 1 / 30.0F, 1 / 90.0F};
  while (level.time() < 20) {
    for (const btScalar length : frames) level.play_frame(length);
  }

  for (Actor* actor : level.actors) actor->run_checks();
  std::printf("%d checks failed\n", failures);
  return failures == 0 ? 0 : 1;
}
