// The search, on closed forms that jump as bounces do.

#include "impactlab/analysis/tune/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace impactlab::analysis {
namespace {

using Functions = std::function<Search::Values(const Point&)>;

/// How many values it asks for until all targets hold; over `limit` if they never do.
int calls_to_solve(const Functions& functions, const std::vector<Search::Target>& targets,
                   std::size_t dimensions, int limit) {
  Search search(dimensions, targets, std::nullopt, 1);
  for (int calls = 0; calls <= limit;) {
    bool met = false;
    for (const Point& point : search.ask()) {
      const Search::Values values = functions(point);
      ++calls;
      met = met || std::ranges::equal(targets, values, [](const auto& target, const auto& value) {
              return value && *value >= target.low && *value <= target.high;
            });
      search.tell(point, values);
    }
    if (met) return calls;
  }
  return limit + 1;
}

/// Poses problems whose answer is a random point, to 1%. Returns the calls for each, ascending.
std::vector<int> effort(const Functions& functions, const std::vector<bool>& stepped,
                        std::size_t dimensions, int problems, int limit) {
  geometry::Random random(7);
  std::vector<int> calls;
  while (std::ssize(calls) < problems) {
    Point answer(dimensions);
    for (double& coordinate : answer) coordinate = random.uniform();
    const Search::Values values = functions(answer);
    if (std::ranges::count(values, std::optional<double>()) > 0) continue;
    std::vector<Search::Target> targets;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const double leeway = stepped[index] ? 0 : std::max(std::abs(*values[index]) / 100, 0.01);
      targets.push_back({*values[index] - leeway, *values[index] + leeway,
                         stepped[index] ? 1 : leeway, stepped[index]});
    }
    calls.push_back(calls_to_solve(functions, targets, dimensions, limit));
  }
  std::ranges::sort(calls);
  return calls;
}

/// A lob that loses speed in each bounce: where it stops, after how many bounces, and when.
Search::Values lob(double speed, double restitution) {
  double up = speed * 0.6;
  double along = speed * 0.8;
  double distance = 0;
  double time = 0;
  int bounces = -1;
  for (; up > 0.2; up *= restitution, along *= 0.8, ++bounces) {
    distance += along * 2 * up / 9.81;
    time += 2 * up / 9.81;
  }
  return {distance + along * along / 4, bounces, time};
}

TEST(Search, FindsADistanceAndANumberOfBounces) {
  const auto functions = [](const Point& at) -> Search::Values {
    const Search::Values all = lob(2 + 18 * at[0], 0.05 + 0.8 * at[1]);
    return {all[0], all[1]};
  };
  EXPECT_LT(effort(functions, {false, true}, 2, 30, 200).back(), 200);
}

TEST(Search, GetsPastWallsAndRunsWithNoValue) {
  const auto functions = [](const Point& at) -> Search::Values {
    const double speed = 2 + 18 * at[0];
    Search::Values all = lob(speed, 0.05 + 0.8 * at[1]);
    // A wall with a window throws back all but a band of speeds.
    if (*all[0] > 8 && (speed < 11 || speed > 13)) all[0] = 8 - (*all[0] - 8) * at[1] / 3;
    return {all[0], *all[2] < 6 ? all[2] : std::nullopt};
  };
  EXPECT_LT(effort(functions, {false, false}, 2, 30, 200).back(), 200);
}

TEST(Search, MeetsFourGoalsWithSixKeys) {
  const auto functions = [](const Point& at) -> Search::Values {
    const Search::Values all =
        lob(4 + 10 * at[0] + 4 * at[1], 0.1 + 0.7 * at[2] * (0.5 + at[3] / 2));
    return {*all[0] * std::cos(at[4]), *all[0] * std::sin(at[4]) + 3 * at[5], all[1], all[2]};
  };
  EXPECT_LT(effort(functions, {false, false, true, false}, 6, 5, 900).back(), 900);
}

TEST(Search, FindsASmallPatchWithNoSlopeToFollow) {
  const auto functions = [](const Point& at) -> Search::Values {
    return {std::abs(at[0] - 0.71) < 0.06 && std::abs(at[1] - 0.2) < 0.06 ? 1 : 0};
  };
  EXPECT_LT(calls_to_solve(functions, {{1, 1, 1, true}}, 2, 200), 200);
}

}  // namespace
}  // namespace impactlab::analysis
