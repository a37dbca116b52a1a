#include "impactlab/session/timeline.hpp"

#include <gtest/gtest.h>

namespace impactlab::session {
namespace {

constexpr double rate = 100;

/// A body that moves at 1 m/s, among enough others to give the frame some weight.
FramePointer frame_at(std::int64_t step) {
  static const auto info = std::make_shared<const frame::BodyInfo>();
  frame::Frame frame{.step = step, .time = static_cast<double>(step) / rate};
  for (frame::BodyId id = 0; id < 10; ++id) frame.bodies.edit().push_back({.id = id, .info = info});
  frame.bodies.edit()[0].pose.position.x = static_cast<float>(frame.time);
  return std::make_shared<const frame::Frame>(std::move(frame));
}

TEST(Timeline, BlendsBetweenStepsAndHoldsAtItsEnds) {
  Timeline timeline(1U << 20U);
  for (int step = 0; step <= 10; ++step) timeline.put(frame_at(step));
  EXPECT_NEAR(timeline.at(0.034).bodies[0].pose.position.x, 0.034, 1e-7);
  EXPECT_EQ(timeline.at(0.03).step, 3);
  EXPECT_EQ(timeline.at(-1).step, 0);
  EXPECT_EQ(timeline.at(9).step, 10);
  EXPECT_FALSE(timeline.is_thin(0.034));
}

TEST(Timeline, CountsReplacedAndCutFramesOnce) {
  Timeline timeline(1U << 20U);
  timeline.put(frame_at(0));
  const std::size_t one = timeline.bytes();
  for (const int step : {1, 3, 2, 2, 4}) timeline.put(frame_at(step));
  EXPECT_EQ(timeline.bytes(), 5 * one);
  timeline.cut(0.02);
  EXPECT_EQ(timeline.last().step, 2);
  EXPECT_EQ(timeline.bytes(), 3 * one);
}

TEST(Timeline, KeepsTheImpactsOfFramesThatThinOut) {
  Timeline timeline(200'000);
  const auto put = [&](int step) {
    frame::Frame frame = *frame_at(step);
    if (step % 10 == 3) frame.impacts.push_back({.time = frame.time - 0.005, .closing_speed = 1});
    timeline.put(std::make_shared<const frame::Frame>(std::move(frame)));
  };
  for (int step = 0; step <= 2000; ++step) put(step);
  ASSERT_LT(timeline.frames().size(), 200U);
  put(503);
  EXPECT_EQ(timeline.impacts(0, 20).size(), 200U);
  EXPECT_EQ(timeline.impacts(5, 6).size(), 10U);
  timeline.cut(5.03);
  EXPECT_EQ(timeline.impacts(0, 20).size(), 51U);
}

TEST(Timeline, ThinsOlderFramesEvenlyWithinItsBudget) {
  constexpr std::size_t budget = 500'000;
  constexpr int steps = 20'000;
  Timeline timeline(budget);
  for (int step = 0; step <= steps; ++step) {
    timeline.focus_on(step / rate);
    timeline.put(frame_at(step));
    ASSERT_LE(timeline.bytes(), budget);
  }
  const auto frames = timeline.frames();
  EXPECT_EQ(frames.front()->step, 0);
  EXPECT_FALSE(timeline.is_thin((steps - 10.5) / rate));
  EXPECT_TRUE(timeline.is_thin(1.005));
  const auto even_gap = static_cast<std::int64_t>(steps / frames.size());
  for (std::size_t i = 1; i < frames.size(); ++i) {
    EXPECT_LE(frames[i]->step - frames[i - 1]->step, 6 * even_gap);
  }
}

TEST(Timeline, KeepsAHandfulOfFramesWithNoBudget) {
  Timeline timeline(0);
  for (int step = 0; step <= 1000; ++step) timeline.put(frame_at(step));
  EXPECT_LE(timeline.frames().size(), 6U);
  EXPECT_FALSE(timeline.is_thin(999.5 / rate));
}

TEST(Timeline, WhatFramesShareCountsOnce) {
  const auto backdrop = std::make_shared<frame::Backdrop>(std::vector<frame::Body>(10'000));
  constexpr std::size_t shared = 10'000 * sizeof(frame::Body);
  Timeline timeline(2 * shared);
  timeline.put(std::make_shared<frame::Frame>());
  const std::size_t one_frame = timeline.bytes();
  for (int step = 1; step < 100; ++step) {
    timeline.put(std::make_shared<frame::Frame>(
        frame::Frame{.step = step, .time = step / 60.0, .bodies = {backdrop, {}}}));
  }
  EXPECT_EQ(timeline.bytes(), shared + 100 * one_frame);
  timeline.cut(0);
  EXPECT_EQ(timeline.bytes(), one_frame);
}

}  // namespace
}  // namespace impactlab::session
